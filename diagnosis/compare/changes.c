#include "diagnosis/compare/changes.h"

#include <inttypes.h>

#include "base/text.h"
#include "vendor_tables/counters/counters.h"

static void deliver(const struct event_sink *sink, struct event event, const char *format, ...) PRINTF_LIKE(3, 4);

static void deliver(const struct event_sink *sink, struct event event, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *text = xvasprintf(format, arguments);
    va_end(arguments);
    event.file = "sysfs";
    event.text = text;
    event.meaning = text;
    sink->accept(sink->context, &event);
}

/* Two readings list things in the same order unless some came or went, so these two seldom search. */
static bool has_device(const struct state *state, const char *name, size_t likely)
{
    return (likely < state->devices.count && text_equal(state->devices.items[likely]->name, name)) ||
           state_find_device(state, name);
}

static const struct state_port *find_port(const struct state *state, const struct state_port *like, size_t likely)
{
    const struct state_port *port = likely < state->ports.count ? state->ports.items[likely] : NULL;
    if (port && opt_is(port->port, like->port.value) && text_equal(port->device, like->device))
        return port;
    return state_find_port(state, like->device, like->port.value);
}

static void announce_missing(const struct state *from, const struct state *in, struct event event, const char *verb,
                             const struct event_sink *sink)
{
    for (size_t i = 0; i < from->devices.count; i++) {
        const struct state_device *device = from->devices.items[i];
        event.device = device->name;
        event.driver = device->driver;
        event.pci = device->pci;
        if (!has_device(in, device->name, i))
            deliver(sink, event, "the device %s", verb);
    }
}

static bool numbers_differ(struct opt_int before, struct opt_int after)
{
    return before.known && after.known && before.value != after.value;
}

static void compare_port(const struct state_port *old, const struct state_port *port, const struct event_sink *sink)
{
    struct event event = {.kind = EVENT_DRIVER, .device = port->device, .port = port->port, .netdev = port->netdev};
    if (!old->state || !port->state)
        return;
    bool was_active = text_equal(old->state, "ACTIVE"), active = text_equal(port->state, "ACTIVE");
    const char *physical = text_or(port->physical_state, "unknown");
    if (!text_equal(old->state, port->state)) {
        event.rule = "watch.port_state";
        if (was_active != active) {
            event.kind = EVENT_LINK;
            event.state = active ? "up" : "down";
        }
        deliver(sink, event, "the port went from %s to %s (physically %s)", old->state, port->state, physical);
        return;
    }
    event.rule = "watch.port_change";
    if (old->physical_state && port->physical_state && !text_equal(old->physical_state, physical))
        deliver(sink, event, "the physical state went from %s to %s", old->physical_state, physical);
    if (active && old->rate.known && port->rate.known && old->rate.value != port->rate.value)
        deliver(sink, event, "the rate went from %g to %g Gb/s", old->rate.value, port->rate.value);
    if (numbers_differ(old->lid, port->lid))
        deliver(sink, event, "the LID went from %" PRId64 " to %" PRId64, old->lid.value, port->lid.value);
    if (numbers_differ(old->sm_lid, port->sm_lid))
        deliver(sink, event, "the subnet manager moved from LID %" PRId64 " to %" PRId64, old->sm_lid.value,
                port->sm_lid.value);
}

void changes_of_devices(const struct state *before, const struct state *after, const struct event_sink *sink)
{
    announce_missing(
        before, after,
        (struct event){.kind = EVENT_DRIVER, .rule = "watch.device_removed", .symptom = SYMPTOM_ADMIN_DOWN},
        "was removed", sink);
    announce_missing(after, before, (struct event){.kind = EVENT_DRIVER, .rule = "watch.device_added"}, "appeared",
                     sink);
    for (size_t i = 0; i < after->ports.count; i++) {
        const struct state_port *port = after->ports.items[i];
        const struct state_port *old = find_port(before, port, i);
        if (old)
            compare_port(old, port, sink);
    }
}

static bool is_notable(const struct state_counter *counter, const struct counter_info *info)
{
    if (counter_signals_error(info))
        return true;
    return info->signal == SIGNAL_PRESSURE && info->limit > 0 &&
           (double)counter->rise.value > info->limit * counter->interval.value;
}

void changes_of_counters(const struct state *state, const struct event_sink *sink)
{
    for (size_t i = 0; i < state->counters.count; i++) {
        const struct state_counter *counter = state->counters.items[i];
        const struct counter_info *info =
            counter->rise.value > 0 ? counter_info_find(counter->group, counter->name) : NULL;
        if (!info || !is_notable(counter, info))
            continue;
        struct event event = {
            .kind = EVENT_COUNTER,
            .rule = "watch.counter",
            .device = counter->device,
            .port = counter->port,
            .netdev = text_equal(counter->group, "netdev") ? counter->counted_at : NULL,
            .pci = text_equal(counter->group, "pcie") ? counter->counted_at : NULL,
            .event = counter->name,
            .count = counter->rise,
        };
        deliver(sink, event, "%s rose by %" PRId64 " to %" PRId64 "%s: %s", counter->name, counter->rise.value,
                counter->value.value, counter_is_saturated(info, counter->value.value) ? " and is saturated" : "",
                info->meaning);
    }
}
