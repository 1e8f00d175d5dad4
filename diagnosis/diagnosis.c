#include "diagnosis/diagnosis.h"

#include <stdlib.h>

#include "base/interrupt.h"
#include "base/text.h"
#include "diagnosis/causes/body.h"
#include "diagnosis/conclude.h"
#include "diagnosis/fabric/incidents.h"
#include "diagnosis/history/intake.h"
#include "diagnosis/history/state_identity.h"
#include "diagnosis/incident/from_checks.h"
#include "diagnosis/incident/peer_log.h"
#include "diagnosis/suspects/suspects.h"

struct diagnosis {
    struct intake intake;
    const struct fabric_findings *fabric;
    const char *selected_adapter;
    bool keeps_dismissed;
    bool is_this_host;
    ARRAY_OF(struct check_results *) checks;
    ARRAY_OF(struct incident) incidents;
    struct arena arena;
    struct findings findings;
};

struct diagnosis *diagnosis_create(const struct site *site)
{
    struct diagnosis *diagnosis = xcalloc(1, sizeof(*diagnosis));
    diagnosis->intake.site = site;
    return diagnosis;
}

void diagnosis_destroy(struct diagnosis *diagnosis)
{
    if (!diagnosis)
        return;
    for (size_t i = 0; i < diagnosis->checks.count; i++)
        check_results_deinit(diagnosis->checks.items[i]);
    free(diagnosis->checks.items);
    free(diagnosis->incidents.items);
    intake_deinit(&diagnosis->intake);
    arena_deinit(&diagnosis->arena);
    free(diagnosis);
}

void diagnosis_add(struct diagnosis *diagnosis, const struct event *event)
{
    intake_add(&diagnosis->intake, event);
}

static void accept_event(void *diagnosis, const struct event *event)
{
    diagnosis_add(diagnosis, event);
}

struct event_sink diagnosis_sink(struct diagnosis *diagnosis)
{
    return (struct event_sink){.accept = accept_event, .context = diagnosis};
}

void diagnosis_name_address(struct diagnosis *diagnosis, const char *address, const char *names)
{
    hosts_state_address(&diagnosis->intake.hosts, address, names);
}

void diagnosis_select_adapter(struct diagnosis *diagnosis, const char *name)
{
    diagnosis->selected_adapter = arena_strdup(&diagnosis->arena, name);
}

void diagnosis_keep_dismissed(struct diagnosis *diagnosis)
{
    diagnosis->keeps_dismissed = true;
}

void diagnosis_note_this_host(struct diagnosis *diagnosis)
{
    diagnosis->is_this_host = true;
}

static const struct check_results *run_checks(struct diagnosis *diagnosis, struct check_input input)
{
    struct check_results *checks = arena_alloc(&diagnosis->arena, sizeof(*checks));
    *ARRAY_PUSH(&diagnosis->checks) = checks;
    input.site = diagnosis->intake.site;
    input.is_elsewhere = input.file != NULL;
    if (text_equal(input.file, "-"))
        input.file = NULL;
    checks_run(checks, &input);
    return checks;
}

void diagnosis_add_state(struct diagnosis *diagnosis, const struct state_source *source)
{
    struct host *host = intake_add_state_identity(&diagnosis->intake, source->state,
                                                  text_or(source->log_file, text_or(source->file, STATE_LOG_NAME)));
    if (source->owns_unnamed_logs)
        diagnosis->intake.hosts.presumed = host;
    const struct state *earlier = host->present.state;
    if (earlier && earlier->identity.time.seconds > source->state->identity.time.seconds)
        return;
    boot_release((struct boot *)host->present.boot);
    host->is_this_host = !source->file;
    host->present = (struct host_present){
        .state = source->state,
        .checks = run_checks(diagnosis,
                             (struct check_input){.state = source->state, .pid = source->pid, .file = source->file}),
        .pid = source->pid,
        .file = arena_strdup(&diagnosis->arena, source->file),
        .boot = boot_hold(host->boot),
        .checks_are_incidents = source->checks_are_incidents,
    };
}

void diagnosis_add_fabric(struct diagnosis *diagnosis, const struct fabric_findings *fabric)
{
    diagnosis->fabric = fabric;
    fabric_name_addresses(fabric->fabric, &diagnosis->intake.hosts);
}

/* Those with a calendar time come first, by it; the rest stay in the order of their logs. */
static int by_time(const void *left, const void *right)
{
    const struct incident_draft *a = left;
    const struct incident_draft *b = right;
    struct wall_time a_time = a->trigger->first.time;
    struct wall_time b_time = b->trigger->first.time;
    if (a_time.known != b_time.known)
        return a_time.known ? -1 : 1;
    if (a_time.seconds != b_time.seconds)
        return a_time.seconds < b_time.seconds ? -1 : 1;
    if (a->host != b->host)
        return a->host->index < b->host->index ? -1 : 1;
    return (a->episode_index > b->episode_index) - (a->episode_index < b->episode_index);
}

static bool concerns_adapter(const struct incident_draft *draft, const char *name)
{
    const struct device_track *adapter = draft_adapter(draft);
    bool named = adapter && adapter_is_named(&adapter->names, name);
    for (size_t i = 0; !named && i < draft->note_count; i++) {
        const struct note *note = &draft->notes[i];
        named = note->device && note->severity >= SEVERITY_ECHO &&
                adapter_is_named(&device_resolve(note->device)->names, name);
    }
    return named;
}

static bool cites(const struct cause *cause, const struct check_outcome *outcome)
{
    FOR_EACH (evidence, cause->evidence, cause->evidence_count)
        if (evidence->weight > 0 && evidence->check == outcome->id && evidence->subject == outcome->subject)
            return true;
    return false;
}

/* A failed check is no incident of its own when it backs one's leading cause, or shows what an open one did. */
static void mark_explained(bool *explained, const struct incident_draft *draft, const struct incident *incident)
{
    const struct check_results *checks = draft->host->present.checks;
    bool is_open = !incident->recovered && state_relevance(draft->host, draft) > 50;
    for (size_t i = 0; i < checks->outcomes.count; i++) {
        const struct check_outcome *outcome = &checks->outcomes.items[i];
        const char *device = incident->adapter.device;
        bool same_adapter = !outcome->device || !device || text_equal(outcome->device, device);
        bool same_class = outcome->device && device && outcome->cause == incident->causes[0].class;
        explained[i] |= cites(&incident->causes[0], outcome) ||
                        (is_open && same_adapter && (check_shows_effect(outcome) || same_class));
    }
}

/* What is gathered for each host while its incidents are concluded. */
struct host_tally {
    bool failed;
    bool *explained; /* for each outcome of its checks */
};

static void conclude_drafts(struct diagnosis *diagnosis, const struct incident_drafts *drafts, size_t first,
                            struct host_tally *tallies)
{
    const struct intake *intake = &diagnosis->intake;
    /* An earlier Ctrl-C ended the reading of a live source, and asks for these conclusions. */
    bool may_stop = !interrupt_pending();
    for (size_t i = first; i < drafts->all.count; i++) {
        diagnosis->findings.interrupted |= may_stop && interrupt_pending();
        if (diagnosis->findings.interrupted)
            return;
        const struct incident_draft *draft = &drafts->all.items[i];
        struct host_tally *tally = &tallies[draft->host->index];
        if (diagnosis->selected_adapter && !concerns_adapter(draft, diagnosis->selected_adapter))
            continue;
        struct incident *incident = ARRAY_PUSH(&diagnosis->incidents);
        *incident = conclude(draft, &intake->hosts, intake->site, diagnosis->keeps_dismissed, &diagnosis->arena);
        fabric_describe_path(incident, draft->path, &diagnosis->arena);
        if (tally->explained && !draft->outcome)
            mark_explained(tally->explained, draft, incident);
        diagnosis->findings.failed_host_count += !tally->failed;
        tally->failed = true;
    }
}

static void conclude_all(struct diagnosis *diagnosis, struct incident_drafts *drafts)
{
    const struct hosts *hosts = &diagnosis->intake.hosts;
    struct findings *findings = &diagnosis->findings;
    AUTO_FREE struct host_tally *tallies = xcalloc(hosts->all.count, sizeof(*tallies));
    for (size_t i = 0; i < hosts->all.count; i++) {
        const struct host_present *present = &hosts->all.items[i]->present;
        if (present->checks_are_incidents)
            tallies[i].explained = arena_alloc(&diagnosis->arena, present->checks->outcomes.count * sizeof(bool) + 1);
    }
    /* At the limit, an array that had doubled would waste megabytes. */
    diagnosis->incidents.capacity = diagnosis->incidents.count + drafts->all.count;
    diagnosis->incidents.items =
        xreallocarray(diagnosis->incidents.items, diagnosis->incidents.capacity, sizeof(struct incident));
    conclude_drafts(diagnosis, drafts, 0, tallies);
    size_t logged = drafts->all.count;
    for (size_t i = 0; i < hosts->all.count; i++)
        if (tallies[i].explained)
            drafts_add_checks(drafts, hosts, hosts->all.items[i], tallies[i].explained, &diagnosis->arena);
    conclude_drafts(diagnosis, drafts, logged, tallies);
    size_t count = 0;
    struct incident *of_fabric = diagnosis->fabric
                                     ? fabric_incidents(diagnosis->fabric, diagnosis->incidents.items,
                                                        diagnosis->incidents.count, &count, &diagnosis->arena)
                                     : NULL;
    FOR_EACH (incident, of_fabric, diagnosis->selected_adapter ? 0 : count)
        *ARRAY_PUSH(&diagnosis->incidents) = *incident;
    findings->incidents = diagnosis->incidents.items;
    findings->incident_count = diagnosis->incidents.count;
    if (!findings->incident_count && diagnosis->selected_adapter) { /* none was on the selected adapter */
        findings->cluster_verdict = NULL;
        findings->suspect_count = 0;
    }
}

static void list_links_never_up(const struct boot *boot, struct findings *findings)
{
    for (size_t i = 0; boot && i < boot->devices.count; i++) {
        const struct device_track *device = boot->devices.items[i];
        const struct device_track *known = device_resolve(device);
        if (device->first_down && known->is_rdma && !known->link_was_up &&
            findings->links_never_up_count++ < FINDINGS_MOST_LINKS)
            findings->links_never_up[findings->links_never_up_count - 1] = device->first_down;
    }
}

const struct findings *diagnosis_finish(struct diagnosis *diagnosis)
{
    struct intake *intake = &diagnosis->intake;
    intake_finish(intake);
    diagnosis->findings = (struct findings){
        .incidents_omitted = intake->failures_omitted,
        .host_count = intake->hosts.all.count,
        .harmless = intake->harmless.items,
        .harmless_count = intake->harmless.count,
        .event_count = intake->event_count,
        .unrelated_count = intake->unrelated_count,
        .first_unrelated = intake->first_unrelated,
    };

    struct incident_drafts drafts = {0};
    for (size_t i = 0; i < intake->hosts.all.count; i++) {
        intake->hosts.all.items[i]->is_this_host |= diagnosis->is_this_host;
        list_links_never_up(intake->hosts.all.items[i]->boot, &diagnosis->findings);
        host_index_by_time(intake->hosts.all.items[i]);
        drafts_add_host(&drafts, &intake->hosts, intake->hosts.all.items[i], &diagnosis->arena);
    }
    if (drafts.all.count)
        qsort(drafts.all.items, drafts.all.count, sizeof(struct incident_draft), by_time);
    suspects_find(&drafts, &intake->hosts, &diagnosis->findings, &diagnosis->arena);
    if (diagnosis->fabric)
        fabric_place_drafts(diagnosis->fabric, &drafts, &intake->hosts, &diagnosis->findings, &diagnosis->arena);
    conclude_all(diagnosis, &drafts);
    conclude_from_identity(&diagnosis->findings, &intake->hosts, intake->site, &diagnosis->arena);
    free(drafts.all.items);
    return &diagnosis->findings;
}

/* The check of the kernel log reports what was concluded from it, so the checks run once more. */
static const struct check_results *check_with_log(struct diagnosis *diagnosis, const struct host *host)
{
    const struct host_present *present = &host->present;
    if (!present->state->kernel_log)
        return present->checks;
    ARRAY_OF(struct incident) own = {0};
    FOR_EACH (incident, diagnosis->incidents.items, diagnosis->incidents.count)
        if (incident->trigger->kind != EVENT_CHECK &&
            text_equal(incident->trigger->file, text_or(present->file, STATE_LOG_NAME)))
            *ARRAY_PUSH(&own) = *incident;
    struct findings logged = {.incidents = own.items, .incident_count = own.count};
    const struct check_results *checks = run_checks(
        diagnosis,
        (struct check_input){.state = present->state, .findings = &logged, .pid = present->pid, .file = present->file});
    free(own.items);
    return checks;
}

struct checked_hosts diagnosis_checked_hosts(struct diagnosis *diagnosis)
{
    const struct hosts *hosts = &diagnosis->intake.hosts;
    struct checked_host *checked = arena_alloc(&diagnosis->arena, hosts->all.count * sizeof(*checked));
    size_t count = 0;
    for (size_t i = 0; i < hosts->all.count; i++) {
        const struct host *host = hosts->all.items[i];
        if (host->present.state)
            checked[count++] =
                (struct checked_host){host->present.state, host->present.file, check_with_log(diagnosis, host)};
    }
    return (struct checked_hosts){checked, count};
}
