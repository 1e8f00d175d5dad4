/* The connection manager: telling the other end of a disconnect, and connecting again. */
#include <inttypes.h>
#include <math.h>

#include "replay/machine.h"

enum { TO_PEER, TO_LOCAL };

static double resend_seconds(const struct machine *machine)
{
    return cm_resend_seconds((enum kernel_series)machine_setting(machine, SETTING_KERNEL));
}

static void note_cm(struct machine *machine, enum qp_role role, const char *name)
{
    machine_note(machine, role, (struct event){.kind = EVENT_CM, .event = name}, "CM event %s", name);
}

static void tell_peer(struct machine *machine)
{
    if (machine->qps[QP_PEER].condition != QP_READY)
        return;
    if (path_carries(machine, QP_LOCAL)) {
        note_cm(machine, QP_PEER, "DISCONNECTED");
        qp_flush(machine, QP_PEER);
        qp_discard(machine, QP_PEER);
        timer_stop(machine, TIMER_PEER_PROBE);
    } else if (--machine->notices_left[TO_PEER] > 0) {
        timer_start(machine, TIMER_NOTICE_TO_PEER, resend_seconds(machine), tell_peer);
    }
}

static void tell_local(struct machine *machine)
{
    if (machine->qps[QP_LOCAL].condition != QP_READY)
        return;
    if (path_carries(machine, QP_PEER)) {
        note_cm(machine, QP_LOCAL, "DISCONNECTED");
        machine->protocol->connection_lost(machine);
    } else if (--machine->notices_left[TO_LOCAL] > 0) {
        timer_start(machine, TIMER_NOTICE_TO_LOCAL, resend_seconds(machine), tell_local);
    }
}

void connection_close(struct machine *machine, const char *new_state)
{
    qp_flush(machine, QP_LOCAL);
    qp_discard(machine, QP_LOCAL);
    qp_discard(machine, QP_ADMIN);
    timer_stop(machine, TIMER_PROBE);
    timer_stop(machine, TIMER_REQUEST);
    machine->connection_state = new_state;
    machine->notices_left[TO_PEER] = CM_SENDS;
    timer_start(machine, TIMER_NOTICE_TO_PEER, 0, tell_peer);
}

void connection_close_at_peer(struct machine *machine)
{
    qp_flush(machine, QP_PEER);
    qp_discard(machine, QP_PEER);
    timer_stop(machine, TIMER_PEER_PROBE);
    machine->notices_left[TO_LOCAL] = CM_SENDS;
    timer_start(machine, TIMER_NOTICE_TO_LOCAL, 0, tell_local);
}

static void continue_after(struct machine *machine, double delay, machine_action *next)
{
    timer_start_kernel(machine, TIMER_CONNECT, delay, next);
    machine->timers[TIMER_CONNECT].endless = machine->attempts_unlimited;
}

static void establish(struct machine *machine)
{
    machine->generation++;
    qps_connect(machine);
    for (enum timer_id id = TIMER_CONNECT; id < TIMER_COUNT; id++)
        timer_stop(machine, id);
    machine->connection_state = machine->protocol->connected_state;
    note_cm(machine, QP_LOCAL, "ESTABLISHED");
    note_cm(machine, QP_PEER, "ESTABLISHED");
    machine->protocol->reconnected(machine);
    machine->attempts = 0;

    double longest_before = machine->outcome.stall;
    application_resumes(machine, "I/O resumes");
    if (machine->outcome.stall > longest_before && machine->longest_pause > 0) {
        machine->outcome.stall_sooner = machine->now - machine->path_changed_at;
        machine->outcome.stall_later = fmax(0, machine->longest_pause - machine->outcome.stall_sooner);
    }
    machine->tried_at.known = false;
    machine->longest_pause = 0;
}

static bool try_path(struct machine *machine)
{
    if (machine->tried_at.known)
        machine->longest_pause = fmax(machine->longest_pause, machine->now - machine->tried_at.value);
    machine->tried_at = some_real(machine->now);
    return path_is_whole(machine);
}

static void give_up_request(struct machine *machine)
{
    note_cm(machine, QP_LOCAL, "UNREACHABLE");
    machine->protocol->attempt_failed(machine, true);
}

static void abandon_request(struct machine *machine)
{
    machine->protocol->attempt_failed(machine, true);
}

static void send_request(struct machine *machine)
{
    double resend = resend_seconds(machine);
    if (try_path(machine))
        establish(machine);
    else if (machine->now + resend >= machine->attempt_deadline)
        continue_after(machine, fmax(0, machine->attempt_deadline - machine->now), abandon_request);
    else
        continue_after(machine, resend, --machine->sends_left > 0 ? send_request : give_up_request);
}

static void give_up_address(struct machine *machine)
{
    note_cm(machine, QP_LOCAL, "ADDR_ERROR");
    machine->protocol->attempt_failed(machine, false);
}

static void probe_address(struct machine *machine)
{
    double timeout = machine->profile->resolve_timeout;
    double elapsed = (ARP_PROBES - machine->sends_left) * ARP_PROBE_SECONDS;
    if (try_path(machine))
        establish(machine);
    else if (--machine->sends_left > 0 && elapsed + ARP_PROBE_SECONDS < timeout)
        continue_after(machine, ARP_PROBE_SECONDS, probe_address);
    else
        continue_after(machine, timeout - elapsed, give_up_address);
}

/*
 * An attempt fails in seconds if the next hop's address is unknown, and only after a minute of unanswered requests
 * if it is known. Losing the carrier empties the cache; a router before the break keeps answering, the slow case.
 */
static bool address_is_cached(const struct machine *machine)
{
    if (machine->faults & FAULT_BIT(FAULT_PORT_DOWN))
        return false;
    return machine->now - machine->faulty_since < machine_pick(machine, 0, ARP_ENTRY_SECONDS, INFINITY);
}

static void start_attempt(struct machine *machine)
{
    const struct setting_value *login_timeout = &machine->scenario->settings[SETTING_LOGIN_TIMEOUT];
    machine->attempt_deadline = login_timeout->known ? machine->now + (double)login_timeout->value : INFINITY;
    machine->attempts++;
    machine_note(machine, QP_LOCAL, (struct event){.kind = EVENT_DRIVER}, "connects (attempt %" PRId64 ")",
                 machine->attempts);
    bool cached = address_is_cached(machine);
    machine->sends_left = cached ? CM_SENDS : ARP_PROBES;
    (cached ? send_request : probe_address)(machine);
}

void connection_retry(struct machine *machine, double delay)
{
    continue_after(machine, delay, start_attempt);
}
