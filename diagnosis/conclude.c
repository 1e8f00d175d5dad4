#include "diagnosis/conclude.h"

#include "base/text.h"
#include "diagnosis/causes/rank.h"
#include "diagnosis/impact/impact.h"
#include "diagnosis/impact/storage_codes.h"
#include "diagnosis/incident/codes.h"
#include "diagnosis/incident/failure.h"
#include "diagnosis/incident/peer_log.h"
#include "diagnosis/incident/storage_view.h"
#include "diagnosis/known/incident.h"
#include "vendor_tables/statuses.h"

enum { MOST_KNOWN_ISSUES = 8 };

static enum role role_of(const struct incident_draft *draft, const struct note *note)
{
    if (note == draft->trigger)
        return ROLE_TRIGGER;
    if (note->severity == SEVERITY_RECOVERY)
        return note->precedes ? ROLE_CONTEXT : ROLE_RECOVERY;
    bool is_explained = note->severity == SEVERITY_VAGUE && draft->trigger->severity > SEVERITY_VAGUE;
    if ((note->severity == SEVERITY_ECHO || is_explained) &&
        (note->concerns_rdma || note->event->kind == EVENT_TRANSPORT))
        return ROLE_ECHO;
    return note->concerns_rdma && !note->expected && note->severity > SEVERITY_ECHO ? ROLE_ERROR : ROLE_CONTEXT;
}

static int crash_rank(const struct event *event)
{
    if (!event || event->kind != EVENT_OOPS || event->symptom == SYMPTOM_KERNEL_WARNING)
        return 0;
    /* The oops names the function; the panic after it seldom does. */
    return event->symptom == SYMPTOM_HUNG_TASK || !event->function ? 1 : 2;
}

static void list_entries(struct incident *incident, const struct incident_draft *draft, struct arena *arena)
{
    struct incident_entry *entries = arena_alloc(arena, draft->note_count * sizeof(*entries));
    incident->event_count = draft->unlisted;
    for (size_t i = 0; i < draft->note_count; i++) {
        const struct note *note = &draft->notes[i];
        entries[i] = (struct incident_entry){
            .event = note->event,
            .role = role_of(draft, note),
            .count = note->count,
            .offset = note->offset,
            .duration = note->count > 1 ? log_time_seconds(&note->first, &note->last) : (struct opt_real){0},
        };
        incident->event_count += note->count;
        if (opt_is(note->event->wc_status, WC_WR_FLUSH_ERR))
            incident->flush_count += note->count;
        if (crash_rank(note->event) > crash_rank(incident->crash))
            incident->crash = note->event;
    }
    incident->entries = entries;
    incident->entry_count = draft->note_count;
}

static struct issue_facts facts_of(const struct boot *boot, const struct adapter *adapter, const struct site *site)
{
    return (struct issue_facts){
        .site = site,
        .kernel = boot->kernel,
        .software = boot->software,
        .model = adapter->model,
        .pci_id = adapter->pci_id,
        .driver = adapter->driver,
        .firmware = adapter->firmware,
        .iommu = boot->iommu,
        .iommu_mode = boot->iommu_mode,
        .ulps = boot->ulps.bytes,
    };
}

static void match_known_issues(struct incident *incident, const struct incident_draft *draft,
                               const struct event *failure, const struct site *site, struct arena *arena)
{
    AUTO_FREE const struct event **events = xcalloc(incident->entry_count, sizeof(const struct event *));
    for (size_t i = 0; i < incident->entry_count; i++)
        events[i] = incident->entries[i].role == ROLE_TRIGGER ? failure : incident->entries[i].event;
    struct issue_facts facts = facts_of(draft->episode->boot, &incident->adapter, site);
    facts.driver = text_or(facts.driver, failure->driver);
    facts.events = events;
    facts.event_count = incident->entry_count;
    incident_match_known(incident, &facts, arena);
}

static bool is_error(const struct note *note, const void *context)
{
    (void)context;
    return note->concerns_rdma && note->severity >= SEVERITY_CRASH;
}

static void pair_with_peer(struct incident *incident, const struct incident_draft *draft, const struct hosts *hosts)
{
    incident->peer = draft->peer;
    incident->peer_host = draft->peer_name;
    if (!draft->peer_host)
        return;
    const struct note *note = host_find_near(draft->peer_host, &draft->trigger->first, is_error, NULL);
    if (draft->peer_presumed && !note)
        return;
    incident->peer_event = note ? note->event : NULL;
    incident->peer_host = hosts_label(hosts, draft->peer_host);
    incident->peer_presumed = draft->peer_presumed;
}

struct incident conclude(const struct incident_draft *draft, const struct hosts *hosts, const struct site *site,
                         bool keeps_dismissed, struct arena *arena)
{
    const struct episode *episode = draft->episode;
    const struct device_track *adapter = draft_adapter(draft);
    struct event first = draft_failure(draft, draft->trigger);
    struct event decisive = draft_failure(draft, draft->decisive);
    bool worsened = draft->decisive != draft->trigger;
    struct incident incident = {
        .host = hosts_label(hosts, draft->host),
        .kernel = episode->boot->kernel,
        .adapter = adapter ? adapter->names : (struct adapter){0},
        .trigger = draft->trigger->event,
        .recovered = draft_recovered(draft),
        .came_back = episode->came_back,
        .recovery = episode->recovery,
    };
    if (episode->came_back)
        incident.recovered_after = log_time_seconds(&draft->trigger->first, &episode->recovered_at);
    list_entries(&incident, draft, arena);
    pair_with_peer(&incident, draft, hosts);
    incident.summary = failure_summary(&incident, &first, worsened ? &decisive : NULL, arena);
    incident.failure = failure_of(&decisive, draft->outcome ? draft->outcome->cause : CAUSE_NONE, arena);
    codes_look_up(&incident, &first, site, arena);
    match_known_issues(&incident, draft, &first, site, arena);
    if (worsened)
        codes_add_decisive(&incident, &decisive, site, arena);
    storage_codes_add(&incident, arena);

    struct body body;
    body_init(&body, draft, &incident, &decisive, arena);
    body.keeps_dismissed = keeps_dismissed;
    impact_assess(&incident, &body);
    causes_rank(&incident, &body);
    return incident;
}

static void add_new_matches(struct findings *findings, struct issue_match *kept, const struct issue_facts *facts)
{
    struct issue_match matches[MOST_KNOWN_ISSUES];
    size_t count = known_issues_match(facts, matches, ARRAY_SIZE(matches));
    for (size_t i = 0; i < count && findings->known_issue_count < MOST_KNOWN_ISSUES; i++) {
        size_t at = 0;
        while (at < findings->known_issue_count && kept[at].issue != matches[i].issue)
            at++;
        if (at == findings->known_issue_count)
            kept[findings->known_issue_count++] = matches[i];
    }
}

void conclude_from_identity(struct findings *findings, const struct hosts *hosts, const struct site *site,
                            struct arena *arena)
{
    struct issue_match *kept = arena_alloc(arena, MOST_KNOWN_ISSUES * sizeof(*kept));
    findings->known_issues = kept;
    for (size_t i = 0; i < hosts->all.count; i++) {
        const struct boot *boot = hosts->all.items[i]->boot;
        bool has_adapter = false;
        for (size_t j = 0; j < boot->devices.count; j++) {
            const struct device_track *device = boot->devices.items[j];
            if (device->is_rdma && !device->same_as) {
                struct issue_facts facts = facts_of(boot, &device->names, site);
                add_new_matches(findings, kept, &facts);
                has_adapter = true;
            }
        }
        if (!has_adapter && boot->ulps.length) {
            struct issue_facts facts = facts_of(boot, &(struct adapter){0}, site);
            add_new_matches(findings, kept, &facts);
        }
    }
}
