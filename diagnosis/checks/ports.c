/* A port's link, and on InfiniBand what the subnet manager gave it. */
#include "diagnosis/checks/check.h"

enum { NO_LID = 0xffff, FULL_MEMBER = 0x8000 };

static bool has_lid(struct opt_int lid)
{
    return lid.known && lid.value != 0 && lid.value != NO_LID;
}

static const char *address_in_use(struct exam *exam, const struct state_port *port)
{
    const char *netdev = port->netdev;
    struct word_list addresses = fact_words(exam->state, netdev, FACT_ADDRESSES, exam->arena);
    if (addresses.count)
        return addresses.items[0];
    for (size_t i = 0; i < exam->state->gids.count; i++) {
        const struct state_gid *gid = exam->state->gids.items[i];
        if (port_is_named(port, gid->device, gid->port) && gid_is_routable(gid))
            return gid->ip;
    }
    return NULL;
}

/* What shows that the port is needed now, as a clause. */
static const char *sign_of_use(struct exam *exam, const struct state_port *port)
{
    const struct state *state = exam->state;
    const char *address = address_in_use(exam, port);
    if (address)
        return say(exam, "it has the address %s", address);
    for (size_t i = 0; i < state->connections.count; i++) {
        const struct state_connection *connection = state->connections.items[i];
        if (port_is_named(port, connection->device, connection->port))
            return say(exam, "%s uses it", text_or(connection->name, "a connection"));
    }
    /* The core and IPoIB make datagram QPs on every port, needed or not. */
    for (size_t i = 0; i < state->qps.count; i++) {
        const struct state_qp *qp = state->qps.items[i];
        bool connected = text_in_words(qp->type, "RC UC XRC_INI XRC_TGT") && !text_in_words(qp->state, "RESET INIT");
        if (connected && port_is_named(port, qp->device, qp->port) && !text_equal(qp->owner, "mlx5_ib"))
            return say(exam, "%s has QPs on it", text_or(qp->owner, "something"));
    }
    return NULL;
}

/* What shows that it once worked. */
static const char *sign_of_past_use(struct exam *exam, const struct state_port *port)
{
    const char *bond = netdev_bond(exam->state, port->netdev);
    if (bond)
        return say(exam, "it belongs to %s", bond);
    for (size_t i = 0; i < exam->state->counters.count; i++) {
        const struct state_counter *counter = exam->state->counters.items[i];
        if (counter->value.value > 0 && port_is_named(port, counter->device, counter->port) &&
            text_in_words(counter->name, "port_rcv_packets rcvd_pkts"))
            return "it has carried traffic";
    }
    return port_is_infiniband(port) && has_lid(port->lid) ? "a subnet manager once gave it a LID" : NULL;
}

static void judge_down_port(struct exam *exam, const struct state_port *port)
{
    const char *netdev = port->netdev;
    const char *how = "down with no link";
    const char *fix = "Check the cable or optic at both ends, and that the switch port is enabled.";
    if (!port_is_infiniband(port) && fact_is(exam->state, netdev, FACT_ADMIN_UP, "no")) {
        how = say(exam, "down because %s is set down", netdev);
        fix = say(exam, "ip link set %s up", netdev);
    } else if (port_is_infiniband(port) && text_equal(port->physical_state, "DISABLED")) {
        how = "down and DISABLED";
        fix = "Check that a supported cable is plugged in, and enable the port with ibportstate.";
    } else if (port_is_infiniband(port) && port->physical_state) {
        how = say(exam, "down (%s)", port->physical_state);
    } else if (netdev) {
        how = say(exam, "down with no carrier on %s", netdev);
    }
    const char *use = sign_of_use(exam, port);
    const char *past_use = sign_of_past_use(exam, port);
    if (use || past_use)
        judge(exam, use ? CHECK_FAIL : CHECK_WARN, fix, "the port is %s, and %s", how, use ? use : past_use);
    else if (state_find_gap(exam->state, SECTION_QPS) && !fact_text(exam->state, netdev, FACT_ADDRESSES))
        judge(exam, CHECK_UNKNOWN, say(exam, "If it should be up: %s", fix),
              "the port is %s, and nothing shows whether it is needed", how);
    else
        judge_pass(exam, "the port is %s, but unused: it has no address, QPs or traffic", how);
}

void check_port_state(struct exam *exam, const struct state_port *port)
{
    if (!port->state)
        judge_lacking(exam, "the port's state");
    else if (port_is_active(port) && text_in_words(port->netdev_state, "down lowerlayerdown") &&
             !port_is_infiniband(port) && !netdev_bond(exam->state, port->netdev))
        judge(exam, CHECK_FAIL, "Bring the netdev up, and check its cable.", "the port claims ACTIVE, but %s is %s",
              text_or(port->netdev, "its netdev"), port->netdev_state);
    else if (port_is_active(port))
        judge_pass(exam, "the port is %s", port->state);
    else if (text_in_words(port->state, "INIT ARMED"))
        judge(exam, CHECK_FAIL, "Have the subnet manager sweep the fabric, and read its log if the port stays so.",
              "the link is up, but the port is stuck in %s and carries no data", port->state);
    else
        judge_down_port(exam, port);
}

static const char *rate_in_words(struct exam *exam, const struct state_port *port)
{
    if (port->width && port->speed && port_is_infiniband(port))
        return say(exam, "%g Gb/s (%s %s)", port->rate.value, port->width, port->speed);
    return say(exam, "%g Gb/s", port->rate.value);
}

void check_port_rate(struct exam *exam, const struct state_port *port)
{
    static const char *const fix =
        "Reseat or replace the cable, and compare the switch port's speed and width with the others'.";
    const struct state *state = exam->state;
    if (!port_is_active(port) || device_is_software(state_find_device(state, port->device)))
        return;
    if (!port->rate.known) {
        judge_lacking(exam, "the port's rate");
        return;
    }
    const struct state_port *fastest = port;
    size_t faster = 0;
    bool has_equal = false; /* or a slower one */
    for (size_t i = 0; i < state->ports.count; i++) {
        const struct state_port *other = state->ports.items[i];
        bool is_faster = other->rate.value > port->rate.value;
        if (!other->rate.known || (has_equal && !is_faster) || !port_is_sibling(state, port, other))
            continue;
        faster += is_faster;
        has_equal |= !is_faster;
        if (other->rate.value > fastest->rate.value)
            fastest = other;
    }
    /* Several slower ports, or one of two, may well be on another network by design. */
    if (faster)
        judge(exam, faster > 1 && !has_equal ? CHECK_FAIL : CHECK_WARN, fix,
              "its rate is %s, while %s on the same kind of adapter has %s", rate_in_words(exam, port),
              port_subject(fastest, exam->arena), rate_in_words(exam, fastest));
    else if (port_is_infiniband(port) && text_equal(port->width, "1X"))
        judge(exam, CHECK_WARN, fix, "its rate is %s: the link came up on one lane", rate_in_words(exam, port));
    else
        judge_pass(exam, "%s, %s", rate_in_words(exam, port),
                   has_equal ? "and no sibling port is faster" : "with no sibling port to compare");
}

void check_subnet_manager(struct exam *exam, const struct state_port *port)
{
    if (!port_is_infiniband(port) || !port->state || text_equal(port->state, "DOWN"))
        return;
    if (has_lid(port->sm_lid) && has_lid(port->lid) && port_is_active(port))
        judge_pass(exam, "LID %" PRId64 ", from the subnet manager at LID %" PRId64, port->lid.value,
                   port->sm_lid.value);
    else if (port_is_active(port) && (!port->sm_lid.known || !port->lid.known))
        judge_lacking(exam, "the port's LIDs");
    else
        judge(exam, CHECK_FAIL,
              "Start opensm on one host, or the switch's subnet manager; 'sminfo' finds one that runs.",
              "no subnet manager has %s this port (state %s, LID %" PRId64 ", SM LID %" PRId64 ")",
              has_lid(port->sm_lid) ? "finished configuring" : "configured", port->state, port->lid.value,
              port->sm_lid.value);
}

void check_pkeys(struct exam *exam, const struct state_port *port)
{
    static const char *const fix = "Make the port's GUID a full member of the job's partition in the subnet manager.";
    if (!port_is_infiniband(port) || !port_is_active(port))
        return;
    AUTO_STRBUF struct strbuf keys = {0};
    bool full_member = false;
    for (size_t i = 0; i < exam->state->pkeys.count; i++) {
        const struct state_pkey *entry = exam->state->pkeys.items[i];
        if (!port_is_named(port, entry->device, entry->port) || (entry->pkey.value & ~FULL_MEMBER) == 0)
            continue;
        strbuf_join(&keys, ", ", say(exam, "0x%04" PRIx64, (uint64_t)entry->pkey.value));
        full_member |= (entry->pkey.value & FULL_MEMBER) != 0;
    }
    if (full_member)
        judge_pass(exam, "P_Keys %s", keys.bytes);
    else if (judge_gaps(exam, SECTION_PKEYS, port->device))
        return;
    else if (keys.length)
        judge(exam, CHECK_WARN, fix,
              "it is only a limited member (P_Keys %s), so it cannot reach other limited members", keys.bytes);
    else
        judge(exam, CHECK_FAIL, fix, "its P_Key table is empty");
}
