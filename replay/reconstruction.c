#include "replay/reconstruction.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "replay/defaults.h"
#include "replay/simulation.h"
#include "vendor_tables/statuses.h"

/* A connection comes back a moment after its path does. */
#define RECONNECT_SECONDS 0.1

static bool is_port_down(const struct event *event)
{
    return (event->kind == EVENT_LINK && text_equal(event->state, "down")) || text_equal(event->event, "PORT_ERR");
}

static bool is_port_up(const struct event *event)
{
    return (event->kind == EVENT_LINK && text_equal(event->state, "up")) || text_equal(event->event, "PORT_ACTIVE");
}

static bool is_retry_exceeded(const struct event *event)
{
    return opt_is(event->wc_status, WC_RETRY_EXC_ERR);
}

static bool is_rnr_exceeded(const struct event *event)
{
    return opt_is(event->wc_status, WC_RNR_RETRY_EXC_ERR);
}

static bool is_timer_failure(const struct event *event)
{
    bool soft_mount_gave_up = event->symptom == SYMPTOM_IO_ERROR && text_equal(event->ulp, "nfs");
    return is_retry_exceeded(event) || is_rnr_exceeded(event) || (event->symptom == SYMPTOM_TIMEOUT && event->ulp) ||
           soft_mount_gave_up;
}

static bool is_reconnection(const struct event *event)
{
    return event->symptom == SYMPTOM_CONNECTED;
}

/* The first entry that fits, from the one behind `after` or from the start. */
static const struct incident_entry *find_entry(const struct incident *incident, const struct incident_entry *after,
                                               bool (*fits)(const struct event *))
{
    for (size_t i = after ? (size_t)(after - incident->entries) + 1 : 0; i < incident->entry_count; i++)
        if (fits(incident->entries[i].event))
            return &incident->entries[i];
    return NULL;
}

static const struct incident_entry *find_text(const struct incident *incident, const char *part)
{
    for (size_t i = 0; i < incident->entry_count; i++)
        if (text_contains(incident->entries[i].event->text, part))
            return &incident->entries[i];
    return NULL;
}

static bool crashed_on_a_reply(const struct incident *incident)
{
    const struct event *crash = incident->crash;
    return crash &&
           (text_equal(crash->function, "rpcrdma_run_tasklet") || text_contains(crash->stack, "rpcrdma_run_tasklet"));
}

static bool is_path_failure(const struct event *event)
{
    return is_port_down(event) || is_timer_failure(event);
}

/* Timeouts follow these too, with nothing wrong on the path. */
static bool is_host_failure(const struct event *event)
{
    bool bad_request = event->wc_status.value && !opt_is(event->wc_status, WC_WR_FLUSH_ERR) && !is_path_failure(event);
    return bad_request || event->kind == EVENT_IOMMU_FAULT || event->kind == EVENT_PCIE_ERROR ||
           event->kind == EVENT_FIRMWARE;
}

bool incident_is_replayable(const struct incident *incident)
{
    return !is_host_failure(incident->trigger) &&
           (find_entry(incident, NULL, is_path_failure) || crashed_on_a_reply(incident));
}

static void assume(struct reconstruction *reconstruction, const char *assumption)
{
    if (reconstruction->assumption_count < MOST_ASSUMPTIONS)
        reconstruction->assumptions[reconstruction->assumption_count++] = assumption;
}

static void infer(struct scenario *scenario, enum setting setting, int64_t value)
{
    if (!scenario->settings[setting].known && value >= setting_types[setting].least &&
        (setting_types[setting].words || value <= setting_types[setting].most))
        scenario_put(scenario, setting, value);
}

static void infer_provider(struct reconstruction *reconstruction, struct scenario *scenario)
{
    const char *driver = reconstruction->incident->adapter.driver;
    for (enum provider provider = 0; provider < PROVIDER_COUNT; provider++)
        if (text_equal(driver, provider_profiles[provider].name))
            infer(scenario, SETTING_PROVIDER, provider);
    if (scenario->settings[SETTING_PROVIDER].known)
        return;
    if (driver)
        infer(scenario, SETTING_TIMEOUT_FLOOR, false);
    assume(reconstruction, driver ? "This adapter has no profile, so mlx5 stands in, with the specification's timing."
                                  : "The log names no adapter, so mlx5 is assumed (--provider).");
}

static void infer_protocol(struct reconstruction *reconstruction, struct scenario *scenario)
{
    const struct incident *incident = reconstruction->incident;
    if (crashed_on_a_reply(incident))
        infer(scenario, SETTING_ULP, ULP_NFS);
    for (size_t i = 0; i < incident->entry_count; i++)
        for (enum ulp ulp = 0; ulp < ULP_COUNT && !scenario->settings[SETTING_ULP].known; ulp++) {
            const struct event *event = incident->entries[i].event;
            const struct protocol_profile *profile = &protocol_profiles[ulp];
            bool at_server = text_equal(event->ulp, profile->peer_ulp);
            if (at_server || text_equal(event->ulp, profile->event_ulp) || text_equal(event->library, profile->library))
                infer(scenario, SETTING_ULP, ulp);
            if (at_server)
                reconstruction->host = SCENARIO_PEER;
        }
    if (!scenario->settings[SETTING_ULP].known)
        assume(reconstruction, "The log names no protocol that has a profile, so plain verbs is assumed (--ulp).");
}

/* Takes a setting from the number that follows `words` in a line. */
static void infer_number(const struct incident *incident, const char *words, struct scenario *scenario,
                         enum setting setting)
{
    const struct incident_entry *entry = find_text(incident, words);
    if (entry)
        infer(scenario, setting, strtoll(strstr(entry->event->text, words) + strlen(words), NULL, 10));
}

static void infer_nvme(const struct incident *incident, struct scenario *scenario)
{
    infer_number(incident, "Reconnecting in ", scenario, SETTING_RECONNECT_DELAY);
    infer_number(incident, "keep-alive timer (", scenario, SETTING_KEEP_ALIVE_TMO);
    const struct incident_entry *failed = find_text(incident, "Failed reconnect attempt ");
    const struct incident_entry *waiting = find_text(incident, "Reconnecting in ");
    const struct incident_entry *expired = find_text(incident, "failfast expired");
    if (waiting && expired && waiting->offset.known && expired->offset.known)
        infer(scenario, SETTING_FAST_IO_FAIL_TMO, llround(expired->offset.value - waiting->offset.value));
    if (!failed)
        return;
    const char *slash = strchr(strstr(failed->event->text, "Failed reconnect attempt "), '/');
    int64_t attempts = slash ? strtoll(slash + 1, NULL, 10) : (int64_t)failed->count;
    if ((slash || find_text(incident, "Removing ctrl")) && attempts <= setting_types[SETTING_CTRL_LOSS_TMO].most &&
        scenario->settings[SETTING_RECONNECT_DELAY].known)
        infer(scenario, SETTING_CTRL_LOSS_TMO,
              attempts < 0 ? SETTING_OFF : attempts * scenario_get(scenario, SETTING_RECONNECT_DELAY));
}

/* A log shows only the release, and CMA_IBOE_PACKET_LIFETIME is 16 in the 4.18 of RHEL 8.9 and the 5.14 of 9.3. */
static void infer_kernel(struct reconstruction *reconstruction, struct scenario *scenario)
{
    const char *release = reconstruction->incident->kernel;
    if (!release || scenario->settings[SETTING_KERNEL].known)
        return;
    infer(scenario, SETTING_KERNEL, kernel_series_of(release));
    if (kernel_series_of(release) == KERNEL_6_1 && scenario_protocol(scenario)->port)
        assume(reconstruction, "The kernel's number suggests rdma_cm's older and longer timeout, but vendors backport "
                               "the shorter: RHEL has it from 8.9 and 9.3 (--set kernel=6.12).");
}

void reconstruct_settings(struct reconstruction *reconstruction, const struct incident *incident,
                          struct scenario *scenario)
{
    *reconstruction = (struct reconstruction){.incident = incident,
                                              .host = SCENARIO_LOCAL,
                                              .port_down = find_entry(incident, NULL, is_port_down),
                                              .anchor = find_entry(incident, NULL, is_timer_failure)};
    infer_provider(reconstruction, scenario);
    infer_protocol(reconstruction, scenario);
    infer_kernel(reconstruction, scenario);
    if (!scenario->settings[SETTING_TIMEOUT].known)
        assume(reconstruction, "A log does not show the QP's timeout, so the default is assumed (--timeout).");

    int64_t ulp = scenario_get(scenario, SETTING_ULP);
    if (ulp == ULP_NVME)
        infer_nvme(incident, scenario);
    if (ulp == ULP_NFS && find_text(incident, "not responding, timed out"))
        infer(scenario, SETTING_MOUNT, MOUNT_SOFT);
    if (ulp == ULP_NFS && crashed_on_a_reply(incident))
        infer(scenario, SETTING_CQ, CQ_SHARED);
    if (ulp == ULP_ISER) {
        infer_number(incident, "ping timeout of ", scenario, SETTING_NOOP_OUT_TIMEOUT);
        infer_number(incident, "recv timeout ", scenario, SETTING_NOOP_OUT_INTERVAL);
        infer_number(incident, "recovery timed out after ", scenario, SETTING_REPLACEMENT_TIMEOUT);
    }
}

/* NAN if the scenario never gets there. */
static double time_to_event(const struct scenario *scenario, enum pace pace, const struct event *wanted,
                            const char *host)
{
    CLEANUP(timeline_deinit) struct timeline timeline = {0};
    simulate(scenario, pace, &timeline);
    for (size_t i = 0; i < timeline.entries.count; i++) {
        const struct event *event = &timeline.entries.items[i].event;
        if (text_equal(event->host, host) && events_say_the_same(event, wanted))
            return event->uptime.value;
    }
    return NAN;
}

/* A status that was logged shows that no timer of the protocol came first, so only the QP's own are used for it. */
static void work_back(struct reconstruction *reconstruction, const struct scenario *scenario)
{
    struct scenario endless = *scenario;
    struct event wanted = *reconstruction->anchor->event;
    const char *host = reconstruction->host;
    if (wanted.wc_status.known) {
        scenario_put(&endless, SETTING_ULP, ULP_VERBS);
        scenario_put(&endless, SETTING_OPERATION, REQUEST_SEND);
        wanted.side = SIDE_UNKNOWN;
        host = SCENARIO_LOCAL;
    }
    double leads[PACE_COUNT];
    for (enum pace pace = 0; pace < PACE_COUNT; pace++)
        leads[pace] = time_to_event(&endless, pace, &wanted, host);
    /* At one end of the range another timer may win, which leaves that end no time of its own. */
    for (enum pace pace = 0; pace < PACE_COUNT; pace++)
        if (isnan(leads[pace]))
            leads[pace] = leads[PACE_TYPICAL];
    reconstruction->lead = range_of(leads);
    reconstruction->has_lead = !isnan(reconstruction->lead.typical);
    if (!reconstruction->has_lead)
        assume(reconstruction, "These settings never lead to the logged failure, so the real ones differ.");
}

static struct fault port_fault(const struct reconstruction *reconstruction)
{
    const struct incident_entry *down = reconstruction->port_down;
    const struct incident_entry *up = find_entry(reconstruction->incident, down, is_port_up);
    struct fault fault = {.kind = FAULT_PORT_DOWN, .duration = INFINITY, .times = 1};
    if (!up || !up->offset.known || !down->offset.known)
        return fault;
    fault.duration = fmin(fmax(up->offset.value - down->offset.value, 0.001), SCENARIO_MOST_SECONDS);
    double period = down->count > 1 ? down->duration.value / (double)(down->count - 1) : 0;
    if (period > fault.duration && period <= SCENARIO_MOST_SECONDS) {
        fault.period = period;
        fault.times = down->count < SCENARIO_MOST_OUTAGES ? (unsigned)down->count : SCENARIO_MOST_OUTAGES;
    }
    return fault;
}

static enum fault_kind unseen_fault_kind(const struct reconstruction *reconstruction, const struct scenario *scenario)
{
    const struct event *anchor = reconstruction->anchor ? reconstruction->anchor->event : NULL;
    if (anchor && is_rnr_exceeded(anchor) && !scenario_protocol(scenario)->port)
        return FAULT_NO_RECEIVE;
    bool answering = anchor && is_retry_exceeded(anchor) && text_equal(reconstruction->host, SCENARIO_PEER);
    return answering ? FAULT_REPLIES_LOST : FAULT_SILENT;
}

static double unseen_fault_length(struct reconstruction *reconstruction)
{
    const struct incident_entry *back = find_entry(reconstruction->incident, reconstruction->anchor, is_reconnection);
    if (!back || !back->offset.known || !reconstruction->loss_offset.known) {
        assume(reconstruction, "The log does not show the path coming back, so it stays silent (--outage).");
        return INFINITY;
    }
    assume(reconstruction, "The path is taken to come back just before the logged reconnect; it may have been sooner.");
    double length = back->offset.value - reconstruction->loss_offset.value - RECONNECT_SECONDS;
    return fmin(fmax(length, 0), SCENARIO_MOST_SECONDS);
}

/* A port that went down only after the failure is not what caused it. */
static bool port_came_first(const struct reconstruction *reconstruction)
{
    return reconstruction->port_down && (!reconstruction->anchor || reconstruction->port_down < reconstruction->anchor);
}

bool reconstruct_faults(struct reconstruction *reconstruction, struct scenario *scenario, struct error *error)
{
    const struct incident_entry *anchor = reconstruction->anchor;
    struct fault fault = {.kind = unseen_fault_kind(reconstruction, scenario), .duration = INFINITY, .times = 1};
    scenario->faults[0] = fault;
    scenario->fault_count = 1;
    if (fault.kind == FAULT_NO_RECEIVE && scenario->settings[SETTING_OPERATION].source)
        scenario_put(scenario, SETTING_OPERATION, REQUEST_SEND);
    if (anchor)
        work_back(reconstruction, scenario);

    if (port_came_first(reconstruction)) {
        reconstruction->loss_offset = reconstruction->port_down->offset;
        if (anchor && anchor->offset.known && reconstruction->loss_offset.known)
            reconstruction->port_lead = some_real(anchor->offset.value - reconstruction->loss_offset.value);
        fault = port_fault(reconstruction);
    } else {
        if (anchor && anchor->offset.known)
            reconstruction->loss_offset =
                some_real(anchor->offset.value - (reconstruction->has_lead ? reconstruction->lead.typical : 0));
        fault.duration = unseen_fault_length(reconstruction);
        if (fault.kind == FAULT_SILENT)
            assume(reconstruction,
                   "A dead peer, or a connection that never worked, leaves the same lines as silent loss.");
    }
    scenario->fault_count = 0;
    return scenario_add_fault(scenario, fault, error);
}

/* A program may print a completion or an event for which the kernel prints nothing. */
static bool may_be_logged(const struct event *event)
{
    return event->text || event->kind == EVENT_COMPLETION || event->event;
}

/* What leaves no line cannot be called missing, nor can a generic line, which an incident may leave out. */
static void drop_excused_rows(struct comparison *comparison)
{
    size_t kept = 0;
    for (size_t i = 0; i < comparison->rows.count; i++) {
        const struct comparison_row *row = &comparison->rows.items[i];
        if (row->actual.event || (row->predicted.event->text && !row->predicted.event->generic))
            comparison->rows.items[kept++] = *row;
    }
    comparison->rows.count = kept;
}

void reconstruction_compare(const struct reconstruction *reconstruction, const struct timeline *predicted,
                            struct comparison *comparison)
{
    const struct incident *incident = reconstruction->incident;
    for (size_t i = 0; i < predicted->entries.count; i++) {
        const struct event *event = &predicted->entries.items[i].event;
        if (text_equal(event->host, reconstruction->host) && may_be_logged(event))
            comparison_add_predicted(comparison, event);
    }
    for (const struct incident_entry *entry = incident->entries; entry < incident->entries + incident->entry_count;
         entry++) {
        struct opt_real time = {entry->offset.known && reconstruction->loss_offset.known,
                                entry->offset.value - reconstruction->loss_offset.value};
        if (entry->role != ROLE_CONTEXT || comparison_expects(comparison, entry->event))
            comparison_add_actual(comparison, (struct sighting){entry->event, time, entry->count});
    }
    drop_excused_rows(comparison);
    comparison_finish(comparison, LOG_RESOLUTION);
}
