#include "replay/machine.h"

#include <math.h>

/* kernel/time/timer.c: the timer wheel's granularity is up to an eighth of the delay. */
#define LATEST_KERNEL_TIMER 1.125

void timer_start(struct machine *machine, enum timer_id id, double delay, machine_action *fire)
{
    machine->timers[id] = (struct timer){.fire = isfinite(delay) ? fire : NULL, .due = machine->now + delay};
}

void timer_start_kernel(struct machine *machine, enum timer_id id, double delay, machine_action *fire)
{
    timer_start(machine, id, delay * machine_pick(machine, 1, 1, LATEST_KERNEL_TIMER), fire);
}

void timer_stop(struct machine *machine, enum timer_id id)
{
    machine->timers[id].fire = NULL;
}

bool timer_running(const struct machine *machine, enum timer_id id)
{
    return machine->timers[id].fire != NULL;
}

double machine_pick(const struct machine *machine, double fast, double typical, double slow)
{
    const double values[PACE_COUNT] = {[PACE_FAST] = fast, [PACE_TYPICAL] = typical, [PACE_SLOW] = slow};
    return values[machine->pace];
}

struct replay_moment machine_moment(const struct machine *machine)
{
    return (struct replay_moment){
        .port_down = machine->faults & FAULT_BIT(FAULT_PORT_DOWN),
        .local_qp = machine->qps[QP_LOCAL].condition,
        .peer_qp = machine->qps[QP_PEER].condition,
        .qpn = machine_qpn(machine, QP_LOCAL),
        .peer_qpn = machine_qpn(machine, QP_PEER),
        .sends = machine->qps[QP_LOCAL].sends,
        .receives = machine->qps[QP_LOCAL].receives,
        .connection_state = machine->connection_state,
        .attempts = machine->attempts,
    };
}

PRINTF_LIKE(4, 0)
static void record(struct machine *machine, enum qp_role role, struct event *event, const char *format,
                   va_list arguments)
{
    machine->event_count++;
    struct timeline *timeline = machine->timeline;
    if (!timeline)
        return;
    event->rule = "replay";
    event->simulated = true;
    event->meaning = arena_vprintf(&timeline->arena, format, arguments);
    event->uptime = some_real(machine->now);
    event->host = role == QP_PEER ? SCENARIO_PEER : SCENARIO_LOCAL;
    event->device = machine->provider->device;
    event->driver = machine->provider->name;
    event->library = machine->profile->library;
    event->ulp = role == QP_PEER ? machine->profile->peer_ulp : machine->profile->event_ulp;
    *ARRAY_PUSH(&timeline->entries) = (struct timeline_entry){.event = *event, .after = machine_moment(machine)};
}

void machine_note(struct machine *machine, enum qp_role role, struct event event, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    record(machine, role, &event, format, arguments);
    va_end(arguments);
}

void protocol_note(struct machine *machine, enum qp_role role, enum symptom symptom, const char *format, ...)
{
    struct event event = {.kind = machine->profile->event_ulp ? EVENT_TRANSPORT : EVENT_LIBRARY, .symptom = symptom};
    va_list arguments;
    va_start(arguments, format);
    record(machine, role, &event, format, arguments);
    va_end(arguments);
}

void machine_log(struct machine *machine, const char *format, ...)
{
    struct timeline *timeline = machine->timeline;
    if (!timeline)
        return;
    va_list arguments;
    va_start(arguments, format);
    const char *line = arena_vprintf(&timeline->arena, format, arguments);
    va_end(arguments);
    struct event *event = &timeline->entries.items[timeline->entries.count - 1].event;
    event->text = event->text ? arena_printf(&timeline->arena, "%s\n%s", event->text, line) : line;
}

bool path_carries(const struct machine *machine, enum qp_role from)
{
    return !(machine->faults & (from == QP_PEER ? FAULTS_FROM_PEER : FAULTS_FROM_LOCAL));
}

bool path_is_whole(const struct machine *machine)
{
    return path_carries(machine, QP_LOCAL) && path_carries(machine, QP_PEER);
}

static double end_wait(struct machine *machine)
{
    double waited = machine->now - machine->waiting_since.value;
    machine->waiting_since.known = false;
    if (waited > machine->outcome.stall) {
        machine->outcome.stall = waited;
        machine->outcome.stall_sooner = machine->outcome.stall_later = 0;
    }
    return waited;
}

void application_resumes(struct machine *machine, const char *how)
{
    if (machine->waiting_since.known && end_wait(machine) > 0)
        machine_note(machine, QP_LOCAL, (struct event){.kind = EVENT_PROCESS}, "%s", how);
}

void application_fails(struct machine *machine, const char *how)
{
    if (!machine->waiting_since.known)
        return;
    end_wait(machine);
    if (!machine->outcome.application_error)
        machine->outcome.error_at = some_real(machine->now);
    machine->outcome.application_error = true;
    if (how)
        protocol_note(machine, QP_LOCAL, SYMPTOM_IO_ERROR, "%s", how);
}

void application_loses_path(struct machine *machine, const char *disk)
{
    if (!machine->waiting_since.known)
        return;
    if (machine_setting(machine, SETTING_PATHS) > 1) {
        application_resumes(machine, "I/O moves to another path");
        return;
    }
    application_fails(machine, NULL);
    machine_note(machine, QP_LOCAL, (struct event){.kind = EVENT_DRIVER, .symptom = SYMPTOM_IO_ERROR, .generic = true},
                 "I/O fails with EIO");
    machine_log(machine, "I/O error, dev %s, sector 2048 op 0x0:(READ) flags 0x0 phys_seg 1 prio class 0", disk);
}
