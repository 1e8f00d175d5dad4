/* What RoCE needs of the netdev under it. */
#include "diagnosis/checks/check.h"

/* iboe_get_mtu() in Linux include/rdma/ib_addr.h leaves this much for headers. */
enum { ROCE_HEADERS = 96, LARGEST_MTU = 4096, USUAL_MTU = 1024, SMALLEST_MTU = 256 };

struct gid_tally {
    size_t all;
    size_t typed;
    size_t version_2;
    const struct state_gid *routable;
};

static struct gid_tally tally_gids(const struct state *state, const struct state_port *port)
{
    struct gid_tally tally = {0};
    for (size_t i = 0; i < state->gids.count; i++) {
        const struct state_gid *gid = state->gids.items[i];
        if (!port_is_named(port, gid->device, gid->port))
            continue;
        tally.all++;
        tally.typed += gid->type != NULL;
        tally.version_2 += text_equal(gid->type, "RoCE v2");
        if (gid_is_routable(gid) && !tally.routable)
            tally.routable = gid;
    }
    return tally;
}

static const char *address_without_gid(struct exam *exam, const struct state_port *port, const char *netdev)
{
    struct word_list addresses = fact_words(exam->state, netdev, FACT_ADDRESSES, exam->arena);
    for (size_t i = 0; i < addresses.count; i++) {
        bool found = text_contains(addresses.items[i], ":"); /* an IPv6 address may still be on probation */
        for (size_t k = 0; k < exam->state->gids.count && !found; k++) {
            const struct state_gid *gid = exam->state->gids.items[k];
            found = port_is_named(port, gid->device, gid->port) && text_equal(gid->ip, addresses.items[i]);
        }
        if (!found)
            return addresses.items[i];
    }
    return NULL;
}

void check_gids(struct exam *exam, const struct state_port *port)
{
    if (!port_is_roce(exam->state, port) || !port_is_active(port))
        return;
    const char *netdev = port->netdev;
    const char *shown = text_or(netdev, "NETDEV");
    const char *orphan = address_without_gid(exam, port, netdev);
    struct gid_tally tally = tally_gids(exam->state, port);
    if (tally.routable && !orphan)
        judge_pass(exam, "%zu GID%s, among them one for %s", tally.all, text_plural(tally.all), tally.routable->ip);
    else if (judge_gaps(exam, SECTION_GIDS, port->device))
        return;
    else if (orphan)
        judge(exam, CHECK_FAIL, "Remove the address and add it again; if the GID table is full, drop unused addresses.",
              "%s has the address %s, but the port has no GID for it", shown, orphan);
    else if (tally.all == 0)
        judge(exam, CHECK_FAIL, say(exam, "Give the netdev an address: ip address add ADDRESS dev %s", shown),
              "its GID table is empty, so no QP can connect");
    else
        judge(exam, CHECK_WARN, say(exam, "If RDMA is to use this port: ip address add ADDRESS dev %s", shown),
              "it has only link-local GIDs, which no router forwards: its netdev has no IP address");
}

void check_roce_version(struct exam *exam, const struct state_port *port)
{
    if (!port_is_roce(exam->state, port) || !port_is_active(port))
        return;
    struct gid_tally tally = tally_gids(exam->state, port);
    const struct state_gid *best = port_best_gid(exam->state, port);
    if (tally.typed == 0)
        judge_lacking(exam, "the GIDs' types");
    else if (tally.version_2 == 0)
        judge(exam, CHECK_WARN, "Enable RoCE v2 in the driver, or keep all peers on RoCE v1 in one subnet.",
              "it offers only RoCE v1, which crosses no router and cannot talk to a v2 peer");
    else if (text_contains(fact_text(exam->state, exam->subject, FACT_CM_ROCE_MODE), "v1"))
        judge(exam, CHECK_WARN,
              say(exam, "echo 'RoCE v2' >/sys/kernel/config/rdma_cm/%s/ports/%" PRId64 "/default_roce_mode",
                  port->device, port->port.value),
              "RDMA CM is set to RoCE v1, which crosses no router and cannot talk to a v2 peer");
    else if (best)
        judge_pass(exam, "RoCE v2 for %s is at GID index %" PRId64, best->ip, best->index.value);
    else
        judge_pass(exam, "it offers RoCE v2");
}

static struct opt_int netdev_mtu(struct exam *exam, const struct state_port *port)
{
    if (port_is_infiniband(port))
        return (struct opt_int){0};
    if (port->netdev_mtu.known)
        return port->netdev_mtu;
    return fact_int(exam->state, port->netdev, FACT_MTU);
}

static struct opt_int path_mtu(struct exam *exam, const struct state_port *port)
{
    struct opt_int frame = netdev_mtu(exam, port);
    if (port->active_mtu.known || !frame.known)
        return port->active_mtu;
    int64_t mtu = LARGEST_MTU;
    while (mtu > SMALLEST_MTU && mtu + ROCE_HEADERS > frame.value)
        mtu /= 2;
    return some_int(mtu);
}

static const struct state_port *sibling_with_larger_mtu(struct exam *exam, const struct state_port *port, int64_t mtu)
{
    for (size_t i = 0; i < exam->state->ports.count; i++) {
        const struct state_port *other = exam->state->ports.items[i];
        if (path_mtu(exam, other).value > mtu && port_is_sibling(exam->state, port, other))
            return other;
    }
    return NULL;
}

void check_mtu(struct exam *exam, const struct state_port *port)
{
    if (!port_is_active(port) || !(port_is_roce(exam->state, port) || port_is_infiniband(port)))
        return;
    struct opt_int mtu = path_mtu(exam, port);
    if (!mtu.known) {
        judge_lacking(exam, "the port's MTU");
        return;
    }
    struct opt_int frame = netdev_mtu(exam, port);
    const char *netdev = text_or(port->netdev, "NETDEV");
    const char *seen = say(exam, "the RDMA MTU is %" PRId64, mtu.value);
    if (frame.known)
        seen = say(exam, "%s, from an MTU of %" PRId64 " on %s", seen, frame.value, netdev);
    const char *fix = "Compare the MTU of its switch port with the others'.";
    if (!port_is_infiniband(port))
        fix = say(exam, "Use one MTU on hosts and switches; RDMA's 4096 needs 4192: ip link set %s mtu 4200", netdev);
    const struct state_port *larger = sibling_with_larger_mtu(exam, port, mtu.value);
    if (frame.known && mtu.value >= frame.value)
        judge(exam, CHECK_FAIL, fix, "%s, so full packets do not fit", seen);
    else if (larger)
        judge(exam, CHECK_WARN, fix, "%s, while %s has %" PRId64, seen, port_subject(larger, exam->arena),
              path_mtu(exam, larger).value);
    else if (mtu.value < USUAL_MTU)
        judge(exam, CHECK_WARN, fix, "%s, less than peers with default settings send", seen);
    else if (frame.value >= LARGEST_MTU && frame.value < LARGEST_MTU + ROCE_HEADERS && mtu.value < LARGEST_MTU)
        judge(exam, CHECK_WARN, fix, "%s, which just misses room for 4096 and the headers", seen);
    else
        judge_pass(exam, "%s", seen);
}

/* Whether the traffic class leads to a priority without PFC. Without a DSCP map, the VLAN tag decides. */
static bool judge_traffic_class(struct exam *exam, const char *link, const char *name, const char *value)
{
    struct opt_int traffic_class = line_int(value);
    struct word_list rules = fact_words(exam->state, link, FACT_DSCP, exam->arena);
    const char *dscp = say(exam, "%" PRId64 ":", traffic_class.value >> 2);
    const char *lossless = fact_text(exam->state, link, FACT_PFC);
    for (size_t i = 0; traffic_class.known && i < rules.count; i++) {
        const char *priority = line_after(rules.items[i], dscp);
        if (!priority || text_in_words(priority, lossless))
            continue;
        judge(exam, CHECK_WARN, "Choose a traffic class (4 x DSCP) that maps to a priority with PFC.",
              "%s=%s means DSCP %" PRId64 " and priority %s on %s, but PFC is on only for priority %s", name, value,
              traffic_class.value >> 2, priority, link, lossless);
        return true;
    }
    return false;
}

static bool judge_traffic_classes(struct exam *exam, const char *link)
{
    static const char *const settings[] = {"NCCL_IB_TC", "UCX_IB_TRAFFIC_CLASS"};
    bool lossy =
        judge_traffic_class(exam, link, "default_roce_tos", fact_text(exam->state, exam->subject, FACT_CM_TOS));
    struct word_list processes = judged_processes(exam);
    for (size_t i = 0; i < processes.count; i++)
        for (size_t k = 0; k < ARRAY_SIZE(settings); k++)
            lossy |=
                judge_traffic_class(exam, link, settings[k], process_setting(exam, processes.items[i], settings[k]));
    return lossy;
}

static void judge_flow_control(struct exam *exam, const char *link)
{
    const char *priorities = fact_text(exam->state, link, FACT_PFC);
    if (priorities && !text_equal(priorities, FACT_NONE)) {
        if (!judge_traffic_classes(exam, link))
            judge_pass(exam, "PFC is on for priority %s on %s", priorities, link);
    } else if (fact_is(exam->state, link, FACT_PAUSE, "rx tx")) {
        judge_pass(exam, "%s uses global pause", link);
    } else if (!priorities) {
        judge_lacking_fact(exam, link, FACT_PFC, "the PFC settings");
    } else {
        judge(exam, CHECK_WARN,
              say(exam,
                  "Unless lossy RoCE is intended, turn PFC on here and on the switch: dcb pfc set dev %s prio-pfc 3:on",
                  link),
              "PFC is off on %s%s, so congestion drops RDMA packets", link,
              fact_text(exam->state, link, FACT_PAUSE) ? " and so is global pause" : "");
    }
}

void check_pfc(struct exam *exam, const struct state_port *port)
{
    if (!port_is_roce(exam->state, port) || !port_is_active(port))
        return;
    struct word_list links = port_links(exam->state, port, exam->arena);
    if (links.count == 0)
        judge_lacking(exam, "the port's netdev");
    for (size_t i = 0; i < links.count; i++)
        judge_flow_control(exam, links.items[i]);
}

/* NULL for a member that is up, or not known to be anything else. */
static const char *member_outage(const struct state *state, const char *member)
{
    const char *status = text_or(fact_text(state, member, FACT_BOND_STATUS), fact_text(state, member, FACT_OPERSTATE));
    return text_in_words(status, "up unknown") ? NULL : status;
}

/* Why a member carries less than its share, as a clause; NULL if it does not. */
static const char *member_trouble(struct exam *exam, const char *member, int64_t top_speed)
{
    const struct state *state = exam->state;
    struct opt_int aggregator = fact_int(state, member, FACT_AGGREGATOR);
    struct opt_int active = fact_int(state, exam->subject, FACT_AGGREGATOR);
    struct opt_int speed = fact_int(state, member, FACT_SPEED);
    if (member_outage(state, member))
        return say(exam, "%s is %s", member, member_outage(state, member));
    if (aggregator.known && active.known && aggregator.value != active.value)
        return say(exam, "%s is outside the active LACP aggregator", member);
    if (speed.known && speed.value < top_speed)
        return say(exam, "%s runs at %" PRId64 " Mb/s and not %" PRId64, member, speed.value, top_speed);
    return NULL;
}

void check_bond(struct exam *exam, const struct state_port *port)
{
    exam->subject = netdev_bond(exam->state, port->netdev);
    if (!exam->subject)
        return;
    struct word_list members = fact_words(exam->state, exam->subject, FACT_MEMBERS, exam->arena);
    int64_t top_speed = 0;
    size_t up = 0;
    for (size_t i = 0; i < members.count; i++) {
        if (member_outage(exam->state, members.items[i]))
            continue;
        int64_t speed = fact_int(exam->state, members.items[i], FACT_SPEED).value;
        top_speed = speed > top_speed ? speed : top_speed;
        up++;
    }
    AUTO_STRBUF struct strbuf troubles = {0};
    for (size_t i = 0; i < members.count; i++) {
        const char *trouble = member_trouble(exam, members.items[i], top_speed);
        if (trouble)
            strbuf_join(&troubles, "; ", trouble);
    }
    if (up && !troubles.length)
        judge_pass(exam, "every member is up: %s", fact_text(exam->state, exam->subject, FACT_MEMBERS));
    else
        judge(exam, up ? CHECK_WARN : CHECK_FAIL,
              "Check each member's cable and switch port; for LACP, that the switch has them in one group.",
              "%zu of %zu members up: %s", up, members.count, text_or(troubles.bytes, "the bond is empty"));
}
