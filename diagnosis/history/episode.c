#include "diagnosis/history/episode.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "vendor_tables/statuses.h"

enum {
    /* Protocols retry for this long: NVMe's ctrl_loss_tmo is 600 s, and NFS backs off for minutes. */
    RETRY_GAP_SECONDS = 900,
    /* Lines this close come from one fault, in whatever order and from whichever adapter. */
    SAME_FAULT_SECONDS = 5,
};

struct episode *episode_create(struct boot *boot, const struct log_time *start)
{
    struct episode *episode = xcalloc(1, sizeof(*episode));
    *episode = (struct episode){.boot = boot_hold(boot), .last_novel = *start, .last_trouble = *start};
    return episode;
}

void episode_destroy(struct episode *episode)
{
    for (size_t i = 0; i < episode->notes.count; i++)
        free((void *)episode->notes.items[i].event);
    free(episode->notes.items);
    free(episode->recovery);
    free(episode->phase);
    boot_release(episode->boot);
    free(episode);
}

void episode_trim(struct episode *episode)
{
    free(episode->recovery);
    episode->recovery = NULL;
    episode->notes.capacity = episode->notes.count;
    episode->notes.items = xreallocarray(episode->notes.items, episode->notes.count, sizeof(struct note));
}

bool note_starts_incident(const struct note *arrival)
{
    return arrival->concerns_rdma && !arrival->expected && arrival->severity >= SEVERITY_ECHO &&
           (!event_is_disconnect(arrival->event) || arrival->event->iscsi_error.known) &&
           !storage_event_is_routine(arrival->event);
}

bool episode_recovered(const struct episode *episode)
{
    for (size_t i = 0; episode->came_back && i < episode->notes.count; i++)
        if (episode->notes.items[i].broken)
            return false;
    return episode->came_back;
}

static bool is_crash(const struct event *event)
{
    return event->symptom == SYMPTOM_KERNEL_PANIC || event->symptom == SYMPTOM_KERNEL_CRASH;
}

bool episode_has_crash(const struct episode *episode)
{
    for (size_t i = 0; i < episode->notes.count; i++)
        if (is_crash(episode->notes.items[i].event))
            return true;
    return false;
}

static bool same_number(struct opt_int a, struct opt_int b)
{
    return a.known == b.known && a.value == b.value;
}

static bool same_text(const char *a, const char *b)
{
    return a == b || (a && b && strcmp(a, b) == 0);
}

static bool says_the_same(const struct note *note, const struct note *arrival)
{
    const struct event *a = note->event;
    const struct event *b = arrival->event;
    if (a->kind != b->kind || a->symptom != b->symptom || !same_number(a->wc_status, b->wc_status) ||
        note->concerns_rdma != arrival->concerns_rdma || note->expected != arrival->expected)
        return false;
    if (note->severity == SEVERITY_ECHO)
        return same_text(a->rule, b->rule) && (a->ulp || same_text(a->disk, b->disk));
    /* One lost peer fails completions on every adapter, whereas each link has its own fate. */
    if (a->kind == EVENT_COMPLETION)
        return same_number(a->vendor_err, b->vendor_err) && (same_text(a->rule, b->rule) || (a->cqe && b->cqe));
    return device_resolve(note->device) == device_resolve(arrival->device) &&
           same_number(a->error_number, b->error_number) && same_number(a->command_opcode, b->command_opcode) &&
           same_number(a->reject_reason, b->reject_reason) && same_number(a->xid, b->xid) &&
           same_text(a->rule, b->rule) && same_text(a->event, b->event) && same_text(a->state, b->state) &&
           same_text(a->call, b->call) && same_text(a->function, b->function);
}

static uint64_t occurrences(const struct event *event)
{
    return event->count.known && event->count.value > 1 ? (uint64_t)event->count.value : 1;
}

static void count_peer(struct episode *episode, const char *peer)
{
    uint64_t hash = map_hash(peer, strlen(peer));
    for (size_t i = 0; i < episode->peer_count; i++)
        if (episode->peers[i] == hash)
            return;
    episode->peers[episode->peer_count++] = hash;
}

static bool is_same_connection(const struct note *note, const struct event *event)
{
    const struct event *noted = note->event;
    return text_equal(noted->ulp, event->ulp) &&
           (note->several_connections || !noted->connection || !event->connection ||
            text_equal(noted->connection, event->connection));
}

/* A working connection proves the link beneath it, and a link its adapter. */
static bool mends(const struct note *recovery, const struct note *note)
{
    enum layer layer = event_layer(recovery->event);
    if (layer == LAYER_CONNECTION)
        return !note->event->ulp || is_same_connection(note, recovery->event);
    if (event_layer(note->event) < layer)
        return false;
    if (!note->device || !recovery->device)
        return recovery->concerns_rdma;
    if (event_layer(note->event) == LAYER_ADAPTER)
        return recovery->concerns_rdma && !devices_differ(note->device, recovery->device);
    return device_resolve(note->device) == device_resolve(recovery->device) &&
           (!note->event->port.known || !recovery->event->port.known ||
            note->event->port.value == recovery->event->port.value);
}

static void track_recovery(struct episode *episode, const struct note *arrival)
{
    if (!episode_awaits(episode, arrival))
        return;
    FOR_EACH (note, episode->notes.items, episode->notes.count)
        note->broken = note->broken && !mends(arrival, note);
    free(episode->recovery);
    episode->recovery = record_clone(&event_record, arrival->event);
    episode->came_back = true;
    episode->recovered_at = arrival->first;
    log_time_advance(&episode->last_trouble, &arrival->first);
}

/* `note` is where the event was counted; NULL if there was no room. */
static void track(struct episode *episode, struct note *note, const struct note *arrival)
{
    const struct event *event = arrival->event;
    if (arrival->severity == SEVERITY_RECOVERY)
        track_recovery(episode, arrival);
    if (arrival->severity < SEVERITY_ECHO || arrival->expected)
        return;
    if (note && (arrival->concerns_rdma || event->connection) && !event_is_disconnect(event))
        note->broken = true;
    if (arrival->concerns_rdma)
        log_time_advance(&episode->last_trouble, &arrival->first);
    if (event->peer && event->kind == EVENT_COMPLETION && arrival->severity == SEVERITY_ERROR &&
        episode->peer_count < EPISODE_MOST_PEERS)
        count_peer(episode, event->peer);
}

/* Before any failure, the latest occurrence is the one that may explain it. */
static void refresh(struct note *note, const struct boot *boot, const struct note *arrival)
{
    free((void *)note->event);
    *note = *arrival;
    note->event = record_clone(&event_record, arrival->event);
    note->peer = note->event->peer ? note->event->peer : boot_connection_peer(boot, note->event->connection);
    note->count = 0;
}

bool episode_fold(struct episode *episode, const struct note *arrival)
{
    FOR_EACH (note, episode->notes.items, episode->notes.count) {
        if (!says_the_same(note, arrival))
            continue;
        if (log_time_gap(&episode->last_trouble, &arrival->first) >
                (episode_recovered(episode) ? EPISODE_GAP_SECONDS : EPISODE_LOOKBACK_SECONDS) ||
            (!arrival->concerns_rdma && episode->failed && !episode_takes(episode, arrival)))
            return false;
        if (!episode->failed && log_time_gap(&note->first, &arrival->first) > EPISODE_GAP_SECONDS)
            refresh(note, episode->boot, arrival);
        note->count += occurrences(arrival->event);
        note->last = arrival->first;
        note->several_connections =
            note->several_connections || !same_text(note->event->connection, arrival->event->connection);
        track(episode, note, arrival);
        if (!episode->failed)
            log_time_advance(&episode->last_trouble, &arrival->first);
        return true;
    }
    return false;
}

/* What an episode's real errors have in common with a new one. */
struct likeness {
    bool other_card; /* they name devices, and none on its card */
    bool same_layer;
    bool only_links;
    bool link_still_down;
    bool bus_error;
};

static struct likeness compare_errors(const struct episode *episode, const struct note *arrival)
{
    struct likeness likeness = {.only_links = episode->has_error,
                                .bus_error = arrival->event->kind == EVENT_PCIE_ERROR};
    bool same_card = false;
    FOR_EACH (note, episode->notes.items, episode->notes.count) {
        if (!note->concerns_rdma || note->expected || note->severity < SEVERITY_ERROR)
            continue;
        bool differs = devices_differ(note->device, arrival->device);
        bool is_link = event_layer(note->event) == LAYER_LINK;
        same_card |= note->device && !differs;
        likeness.other_card |= differs;
        likeness.same_layer |= event_layer(note->event) == event_layer(arrival->event);
        likeness.only_links &= is_link;
        likeness.link_still_down |= is_link && note->broken && !differs;
        likeness.bus_error |= note->event->kind == EVENT_PCIE_ERROR;
    }
    likeness.other_card &= !same_card;
    return likeness;
}

static bool takes_error(const struct episode *episode, const struct note *arrival)
{
    const struct event *event = arrival->event;
    double gap = log_time_gap(&episode->last_novel, &arrival->first);
    struct likeness likeness = compare_errors(episode, arrival);
    bool is_silence = opt_is(event->wc_status, WC_RETRY_EXC_ERR);
    if (is_silence && likeness.link_still_down)
        return log_time_gap(&episode->last_trouble, &arrival->first) <= RETRY_GAP_SECONDS;
    /* One switch takes several cards' links at once, and a PCIe error names the bridge and not the card. */
    if (gap <= SAME_FAULT_SECONDS)
        return !likeness.other_card || likeness.same_layer || likeness.bus_error || event->kind == EVENT_COMPLETION;
    if (gap > EPISODE_GAP_SECONDS ||
        (episode_recovered(episode) && episode->has_error && !(is_silence && likeness.only_links)))
        return false;
    if (likeness.only_links && !event_may_follow_link_loss(event))
        return false;
    return event->kind == EVENT_COMPLETION || !likeness.other_card;
}

bool episode_takes(const struct episode *episode, const struct note *arrival)
{
    double quiet = log_time_gap(&episode->last_trouble, &arrival->first);
    if (!episode->failed)
        return quiet <= EPISODE_LOOKBACK_SECONDS;
    if (arrival->concerns_rdma && arrival->severity >= SEVERITY_ERROR)
        return takes_error(episode, arrival);
    if (!arrival->concerns_rdma && arrival->severity == SEVERITY_CRASH && episode_recovered(episode))
        return false;
    bool follows_failure = arrival->concerns_rdma || arrival->severity == SEVERITY_CRASH ||
                           text_in_words(arrival->event->ulp, strbuf_text(&episode->boot->ulps));
    if (follows_failure && arrival->severity >= SEVERITY_ECHO)
        return quiet <= (episode_recovered(episode) ? EPISODE_GAP_SECONDS : RETRY_GAP_SECONDS);
    return log_time_gap(&episode->last_novel, &arrival->first) <= EPISODE_GAP_SECONDS;
}

bool episode_awaits(const struct episode *episode, const struct note *arrival)
{
    bool recent = log_time_gap(&episode->last_trouble, &arrival->first) <= RETRY_GAP_SECONDS;
    bool is_connection = event_layer(arrival->event) == LAYER_CONNECTION;
    FOR_EACH (note, episode->notes.items, episode->notes.count) {
        if (is_connection ? recent && note->severity >= SEVERITY_ECHO && !episode_recovered(episode) &&
                                is_same_connection(note, arrival->event)
                          : note->broken && (recent || (note->device && arrival->device)) && mends(arrival, note))
            return true;
    }
    return false;
}

static void forget_stale_notes(struct episode *episode, const struct log_time *now)
{
    size_t kept = 0;
    for (size_t i = 0; i < episode->notes.count; i++) {
        struct note *note = &episode->notes.items[i];
        if (log_time_gap(&note->last, now) <= EPISODE_LOOKBACK_SECONDS)
            episode->notes.items[kept++] = *note;
        else
            free((void *)note->event);
    }
    episode->notes.count = kept;
}

static bool is_essential(const struct episode *episode, const struct note *arrival)
{
    if (is_crash(arrival->event))
        return !episode_has_crash(episode);
    if (!note_starts_incident(arrival))
        return false;
    for (size_t i = 0; i < episode->notes.count; i++)
        if (note_starts_incident(&episode->notes.items[i]) && episode->notes.items[i].severity >= arrival->severity)
            return false;
    return true;
}

void episode_add(struct episode *episode, const struct note *arrival, size_t most_notes)
{
    if (!episode->failed)
        forget_stale_notes(episode, &arrival->first);
    struct note *note = NULL;
    if (episode->notes.count < most_notes || is_essential(episode, arrival)) {
        note = ARRAY_PUSH(&episode->notes);
        refresh(note, episode->boot, arrival);
        note->count = occurrences(arrival->event);
    } else {
        episode->unlisted += occurrences(arrival->event);
    }
    if (!episode->failed)
        log_time_advance(&episode->last_trouble, &arrival->first);
    if (!episode->failed || (arrival->concerns_rdma && arrival->severity >= SEVERITY_ECHO))
        log_time_advance(&episode->last_novel, &arrival->first);
    if (note_starts_incident(arrival)) {
        if (!episode->failed && episode->boot->phase) {
            episode->phase = record_clone(&event_record, episode->boot->phase);
            episode->at_start_up = boot_job_is_starting(episode->boot, &arrival->first);
        }
        episode->failed = true;
        episode->has_error |= arrival->severity >= SEVERITY_ERROR;
    }
    track(episode, note, arrival);
}
