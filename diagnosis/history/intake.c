#include "diagnosis/history/intake.h"

#include <stdlib.h>
#include <string.h>

#include "base/hostlist.h"
#include "base/text.h"
#include "vendor_tables/firmware/firmware.h"
#include "vendor_tables/vendor_codes.h"

enum {
    MOST_NOTES = 32,
    /* A note takes about 1.2 kB. Past this many, only each host's first incident keeps its full detail. */
    NOTE_BUDGET = 8000,
    MOST_NOTES_OVER_BUDGET = 2,
    /* Episodes without a failure, kept because another file or host may fail at the same time. */
    MOST_OTHER_EPISODES = 1000,
    MOST_HARMLESS_KINDS = 32,
    /* Crashes kept beyond the limit of incidents. A log with more holds a loop of the same few. */
    MOST_EXTRA_CRASHES = 1000,
    OPENING_SECONDS = 2,
    MOST_FAILED_NODES = 4096,
};

void intake_deinit(struct intake *intake)
{
    for (size_t i = 0; i < intake->harmless.count; i++)
        free((void *)intake->harmless.items[i].event);
    free(intake->harmless.items);
    free(intake->first_unrelated);
    hosts_deinit(&intake->hosts);
}

static bool worth_keeping(struct intake *intake, struct host *host, const struct episode *episode, bool is_last)
{
    if (!episode->failed)
        return is_last || intake->others_kept++ < MOST_OTHER_EPISODES;
    /* A host's last crash is the one that a reader looks for, however many came before. */
    bool keeps_crash = episode_has_crash(episode) &&
                       (is_last || intake->failures_kept < DIAGNOSIS_MOST_INCIDENTS + MOST_EXTRA_CRASHES);
    if (intake->failures_kept >= DIAGNOSIS_MOST_INCIDENTS && host->incident_kept && !keeps_crash) {
        intake->failures_omitted++;
        return false;
    }
    intake->failures_kept++;
    host->incident_kept = true;
    return true;
}

static bool is_over_budget(const struct intake *intake, const struct host *host)
{
    return intake->notes_kept > NOTE_BUDGET && host->incident_kept;
}

static void close_oldest(struct intake *intake, struct host *host, bool is_last)
{
    struct episode **oldest = &host->episodes.items[host->episodes.count - host->open_count];
    host->open_count--;
    bool over_budget = is_over_budget(intake, host);
    if (worth_keeping(intake, host, *oldest, is_last)) {
        if (over_budget)
            episode_trim(*oldest);
        intake->notes_kept += (*oldest)->notes.count;
        return;
    }
    episode_destroy(*oldest);
    memmove(oldest, oldest + 1, host->open_count * sizeof(struct episode *));
    host->episodes.count--;
}

static void close_all(struct intake *intake, struct host *host, bool is_last)
{
    while (host->open_count)
        close_oldest(intake, host, is_last);
}

void intake_finish(struct intake *intake)
{
    for (size_t i = 0; i < intake->hosts.all.count; i++)
        close_all(intake, intake->hosts.all.items[i], true);
}

static void follow_reboots(struct intake *intake, struct host *host, const struct event *event)
{
    if (host->boot && !boot_has_ended(host->boot, event))
        return;
    close_all(intake, host, false);
    boot_release(host->boot);
    host->boot = boot_create(event);
}

static void count_harmless(struct intake *intake, const struct event *event, const char *meaning)
{
    for (size_t i = 0; i < intake->harmless.count; i++) {
        if (text_equal(intake->harmless.items[i].event->rule, event->rule)) {
            intake->harmless.items[i].count++;
            return;
        }
    }
    if (intake->harmless.count == MOST_HARMLESS_KINDS)
        return;
    struct event *copy = record_clone(&event_record, event);
    copy->meaning = text_or(meaning, copy->meaning);
    *ARRAY_PUSH(&intake->harmless) = (struct event_group){.event = copy, .count = 1};
}

/* What the event means, if the lines before it or a table of its code show that it is harmless. */
static const char *harmless_meaning(const struct intake *intake, struct boot *boot, const struct note *arrival)
{
    const struct event *event = arrival->event;
    if (storage_facts_take_logout(&boot->storage, event, &arrival->first))
        return "an iSCSI connection closed as its disks were removed, as in a logout";
    if (event->command_syndrome.known) {
        const struct command_syndrome *syndrome =
            command_syndrome_find(event->command_syndrome.value, event->command_opcode, event->command_status);
        return syndrome && syndrome->harmless ? syndrome->meaning : NULL;
    }
    const struct vendor_code *code = event->vendor_err.known ? vendor_code_for_event(event, intake->site) : NULL;
    return code && code->harmless && event_severity(event) == SEVERITY_ERROR ? code->meaning : NULL;
}

static void judge_link(struct note *arrival, struct boot *boot, struct device_track *device)
{
    const struct event *event = arrival->event;
    bool was_up = device && device->link_was_up;
    if (arrival->severity == SEVERITY_RECOVERY && device) {
        if (!was_up) {
            boot->last_opened = device;
            boot->last_opened_at = arrival->first;
        }
        device->link_was_up = true;
    } else if (event_is_link_down(event) || event->symptom == SYMPTOM_CABLE_UNPLUGGED) {
        /* Drivers report every port down as they start or open a card's ports, and an unused port stays so. */
        bool opening = boot->last_opened && device && !was_up && !devices_differ(boot->last_opened, device) &&
                       log_time_seconds(&boot->last_opened_at, &arrival->first).known &&
                       log_time_gap(&boot->last_opened_at, &arrival->first) <= OPENING_SECONDS;
        arrival->settling =
            event->kind != EVENT_ASYNC && (opening || (!boot->in_service && boot_is_settling(boot, &arrival->first)));
        arrival->expected = boot->shutting_down || (arrival->settling && !was_up);
        if (arrival->settling && device && !device->first_down && event_is_link_down(event))
            device->first_down = event_copy(event, &boot->arena);
    }
}

static struct episode *open_episode(const struct host *host, size_t age)
{
    return host->episodes.items[host->episodes.count - 1 - age];
}

/* A repeated error rejoins its own episode, so that a chronic fault does not leak into a new one. */
static bool fold_repeat(const struct host *host, const struct note *arrival)
{
    for (size_t age = 0; age < host->open_count; age++) {
        if (episode_fold(open_episode(host, age), arrival))
            return true;
        if (!arrival->concerns_rdma || (arrival->severity <= SEVERITY_ECHO && open_episode(host, age)->failed))
            break;
    }
    return false;
}

static struct episode *choose_episode(const struct host *host, const struct note *arrival)
{
    if (host->open_count && open_episode(host, 0)->failed && episode_takes(open_episode(host, 0), arrival))
        return open_episode(host, 0);
    /* Unrelated noise may have opened a newer episode while a protocol was still retrying. */
    bool follows = arrival->severity >= SEVERITY_ECHO && arrival->severity < SEVERITY_ERROR;
    for (size_t age = 1; follows && age < host->open_count && !open_episode(host, age - 1)->failed; age++)
        if (open_episode(host, age)->failed && episode_takes(open_episode(host, age), arrival))
            return open_episode(host, age);
    return host->open_count && episode_takes(open_episode(host, 0), arrival) ? open_episode(host, 0) : NULL;
}

static void add_to(const struct intake *intake, const struct host *host, struct episode *episode,
                   const struct note *arrival)
{
    if (!episode_fold(episode, arrival))
        episode_add(episode, arrival, is_over_budget(intake, host) ? MOST_NOTES_OVER_BUDGET : MOST_NOTES);
}

static void route_recovery(const struct intake *intake, const struct host *host, const struct note *arrival)
{
    bool awaited = false;
    for (size_t age = 0; age < host->open_count; age++) {
        if (episode_awaits(open_episode(host, age), arrival)) {
            add_to(intake, host, open_episode(host, age), arrival);
            awaited = true;
        }
    }
    if (!awaited && host->open_count && episode_takes(open_episode(host, 0), arrival))
        add_to(intake, host, open_episode(host, 0), arrival);
}

static void route(struct intake *intake, struct host *host, const struct note *arrival)
{
    if (fold_repeat(host, arrival))
        return;
    const char *harmless = harmless_meaning(intake, host->boot, arrival);
    if (harmless) {
        count_harmless(intake, arrival->event, harmless);
        return;
    }
    struct episode *episode = choose_episode(host, arrival);
    if (!episode) {
        if (host->open_count == HOST_OPEN_EPISODES)
            close_oldest(intake, host, false);
        episode = episode_create(host->boot, &arrival->first);
        *ARRAY_PUSH(&host->episodes) = episode;
        host->open_count++;
    }
    add_to(intake, host, episode, arrival);
}

static struct host *add_event(struct intake *intake, const struct event *event)
{
    intake->event_count++;
    struct note arrival = {
        .event = event,
        .severity = event_severity(event),
        .first = {.line = event->line.value,
                  .arrival = intake->event_count,
                  .uptime = event->uptime,
                  .time = event->time},
    };
    struct host *host = hosts_place(&intake->hosts, event, &arrival.first.file);
    follow_reboots(intake, host, event);
    struct device_track *device = boot_learn(host->boot, event, &arrival.first);
    arrival.device = device;
    arrival.last = arrival.first;
    arrival.concerns_rdma = !event->generic || (device && device->is_rdma) || boot_knows_connection(host->boot, event);
    if (event_layer(event) == LAYER_LINK)
        judge_link(&arrival, host->boot, device);
    if (!arrival.concerns_rdma && arrival.severity >= SEVERITY_ECHO && !intake->unrelated_count++)
        intake->first_unrelated = record_clone(&event_record, event);

    if (arrival.severity == SEVERITY_HARMLESS || (event->symptom == SYMPTOM_PCIE_CORRECTED && arrival.concerns_rdma))
        count_harmless(intake, event, NULL);
    if (arrival.severity == SEVERITY_RECOVERY)
        route_recovery(intake, host, &arrival);
    else if (arrival.severity > SEVERITY_RECOVERY)
        route(intake, host, &arrival);
    return host;
}

struct host *intake_add(struct intake *intake, const struct event *event)
{
    if (event->symptom != SYMPTOM_NODE_FAILED || !event->host || !strpbrk(event->host, "[,"))
        return add_event(intake, event);
    CLEANUP(arena_deinit) struct arena scratch = {0};
    struct word_list names = hostlist_expand(event->host, MOST_FAILED_NODES, &scratch);
    struct event of_one = *event;
    struct host *host = NULL;
    FOR_EACH (name, names.items, names.count) {
        of_one.host = *name;
        host = add_event(intake, &of_one);
    }
    return host ? host : add_event(intake, event);
}
