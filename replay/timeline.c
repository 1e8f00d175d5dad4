#include "replay/timeline.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "replay/defaults.h"

/* Where the loss falls on the simulated log's clock: long after boot, and easy to subtract. */
#define LOSS_UPTIME 1000.0
#define BOOT_UPTIME 10.0

void timeline_deinit(struct timeline *timeline)
{
    arena_deinit(&timeline->arena);
    free(timeline->entries.items);
    *timeline = (struct timeline){0};
}

static void timeline_add(struct timeline *timeline, const struct event *event)
{
    ARRAY_PUSH(&timeline->entries)->event = *event_copy(event, &timeline->arena);
}

static void accept_event(void *timeline, const struct event *event)
{
    timeline_add(timeline, event);
}

struct event_sink timeline_sink(struct timeline *timeline)
{
    return (struct event_sink){.accept = accept_event, .context = timeline};
}

static void add_lines(struct strbuf *log, double uptime, const char *lines)
{
    while (*lines) {
        int length = (int)strcspn(lines, "\n");
        strbuf_printf(log, "[%12.6f] %.*s\n", uptime, length, lines);
        lines += length + (lines[length] != '\0');
    }
}

void timeline_log(const struct timeline *timeline, size_t played, const struct scenario *scenario, const char *host,
                  struct strbuf *log)
{
    const struct provider_profile *provider = scenario_provider(scenario);
    AUTO_FREE char *mark = xasprintf("rdmadiag: SIMULATED LOG of %s on %s (%s host); the loss is at %.0f s",
                                     scenario_protocol(scenario)->title, provider->name, host, LOSS_UPTIME);
    add_lines(log, 0, mark);
    add_lines(log, BOOT_UPTIME, provider->loaded_line);
    const char *opening = text_equal(host, SCENARIO_LOCAL) ? timeline->opening_lines : timeline->peer_opening_lines;
    add_lines(log, BOOT_UPTIME + 1, text_or(opening, ""));
    for (size_t i = 0; i < played; i++) {
        const struct event *event = &timeline->entries.items[i].event;
        if (event->text && text_equal(event->host, host))
            add_lines(log, LOSS_UPTIME + event->uptime.value, event->text);
    }
}

static void add_device(struct state *state, const struct provider_profile *provider, const char *name, bool down)
{
    state_add_copy(state, SECTION_DEVICES,
                   &(struct state_device){.name = name,
                                          .driver = provider->name,
                                          .transport = provider->over_tcp ? "iWARP" : "InfiniBand",
                                          .description = "simulated",
                                          .port_count = some_int(1)});
    state_add_copy(state, SECTION_PORTS,
                   &(struct state_port){.device = name,
                                        .port = some_int(1),
                                        .state = down ? "DOWN" : "ACTIVE",
                                        .physical_state = down ? "DISABLED" : "LINK_UP",
                                        .link_layer = "Ethernet"});
}

static void add_qp(struct state *state, const struct scenario *scenario, enum qp_condition condition,
                   struct state_qp qp)
{
    if (condition == QP_GONE)
        return;
    qp.port = some_int(1);
    qp.type = "RC";
    qp.state = condition == QP_READY ? "RTS" : "ERR";
    qp.state_source = "simulation";
    qp.timeout = some_int(scenario_get(scenario, SETTING_TIMEOUT));
    qp.retry_count = some_int(scenario_get(scenario, SETTING_RETRY));
    state_add_copy(state, SECTION_QPS, &qp);
}

static void add_connection(struct state *state, const struct scenario *scenario, const struct replay_moment *now,
                           const char *portal)
{
    const struct protocol_profile *protocol = scenario_protocol(scenario);
    state_add_copy(state, SECTION_CONNECTIONS,
                   &(struct state_connection){.ulp = protocol->event_ulp,
                                              .role = "client",
                                              .name = protocol->connection,
                                              .state = now->connection_state,
                                              .healthy = some_int(now->local_qp == QP_READY),
                                              .device = scenario_provider(scenario)->device,
                                              .port = some_int(1),
                                              .peer = portal,
                                              .qpns = {&now->qpn, now->local_qp != QP_GONE},
                                              .reconnects = some_int(now->attempts)});
}

void timeline_state(const struct timeline *timeline, size_t played, const struct scenario *scenario,
                    struct state *state)
{
    const struct provider_profile *provider = scenario_provider(scenario);
    const struct protocol_profile *protocol = scenario_protocol(scenario);
    const struct timeline_entry *last = played ? &timeline->entries.items[played - 1] : NULL;
    const struct replay_moment *now = last ? &last->after : &timeline->before;
    const char *portal =
        protocol->port ? arena_printf(&state->arena, PEER_ADDRESS ":%u", protocol->port) : PEER_ADDRESS;

    /* On the clock of the simulated log, which doctor sets it against. */
    double uptime = LOSS_UPTIME + (last ? last->event.uptime.value : 0);
    state->identity = (struct state_identity){.origin = "replay", .host = SCENARIO_LOCAL, .uptime = some_real(uptime)};
    add_device(state, provider, provider->device, now->port_down);
    add_device(state, provider, SCENARIO_PEER, false);
    add_qp(state, scenario, now->local_qp,
           (struct state_qp){.device = provider->device,
                             .qpn = some_int(now->qpn),
                             .dest_qpn = some_int(now->peer_qpn),
                             .owner = protocol->owner,
                             .peer = portal,
                             .connection = protocol->connection,
                             .sq_outstanding = some_int(now->sends),
                             .rq_outstanding = some_int(now->receives)});
    add_qp(state, scenario, now->peer_qp,
           (struct state_qp){.device = SCENARIO_PEER,
                             .qpn = some_int(now->peer_qpn),
                             .dest_qpn = some_int(now->qpn),
                             .owner = text_or(protocol->peer_ulp, protocol->owner),
                             .peer = LOCAL_ADDRESS});
    if (now->connection_state)
        add_connection(state, scenario, now, portal);

    struct error unmodelled = {ERROR_UNSUPPORTED, "a replay does not model them"};
    static const enum section absent[] = {SECTION_GIDS, SECTION_PKEYS, SECTION_COUNTERS,
                                          SECTION_CQS,  SECTION_MRS,   SECTION_CM_IDS};
    for (size_t i = 0; i < ARRAY_SIZE(absent); i++)
        state_add_gap(state, section_types[absent[i]].key, NULL, &unmodelled, NULL);

    AUTO_STRBUF struct strbuf log = {0};
    timeline_log(timeline, played, scenario, SCENARIO_LOCAL, &log);
    state->kernel_log = arena_strdup(&state->arena, strbuf_text(&log));
}
