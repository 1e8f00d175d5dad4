/* A PCIe error: the root port's or the firmware's notice, then the device's severity, status and error bits. */
#include "base/text.h"
#include "decoders/log/collectors/collectors.h"
#include "decoders/log/collectors/draft.h"

struct aer_state {
    struct draft drafts[DEVICE_DRAFT_COUNT];
    bool has_status[DEVICE_DRAFT_COUNT];
    enum symptom announced; /* the firmware gives the severity before it says whether this is a PCIe error */
};

static void finish(struct collection *collection, size_t index)
{
    struct aer_state *state = collection->state;
    struct event *event = state->drafts[index].event;

    state->has_status[index] = false;
    if (!event)
        return;
    if (event->symptom == SYMPTOM_NONE)
        event->symptom = state->announced;
    event->meaning = event->symptom == SYMPTOM_PCIE_CORRECTED     ? "a PCIe error was corrected in hardware"
                     : event->symptom == SYMPTOM_PCIE_UNCORRECTED ? "a PCIe error could not be corrected"
                                                                  : "a PCIe error was reported";
    draft_emit(&state->drafts[index], collection);
}

static void finish_all(struct collection *collection)
{
    for (size_t i = 0; i < DEVICE_DRAFT_COUNT; i++)
        finish(collection, i);
}

static void on_match(struct collection *collection, const struct rule_match *match)
{
    struct aer_state *state = collection->state;
    const struct event *event = &match->event;

    if (event->kind == EVENT_NONE) {
        finish_all(collection);
        state->announced = event->symptom;
        return;
    }
    size_t index = draft_for_device(state->drafts, event);
    struct draft *draft = &state->drafts[index];
    if (!draft_is_about(draft, event) || state->has_status[index] || text_equal(draft->event->rule, event->rule))
        finish(collection, index);
    draft_add(draft, event);
    state->has_status[index] = match->numbers[1].known;
}

static bool on_line(struct collection *collection, const struct log_line *line)
{
    struct aer_state *state = collection->state;
    struct draft *draft = &state->drafts[draft_for_device(state->drafts, line->origin)];
    struct rule_match match;

    /* A firmware report is long, and most of it is register contents. */
    if (text_contains(line->message, "[Hardware Error]"))
        return true;
    if (!draft_is_about(draft, line->origin) ||
        !log_line_match(
            line, line->message,
            "{|: [{? }{:d}] {0:any}{? (First)}{$}|TLP Header|Error of this Agent|aer_layer=|aer_uncor_severity}",
            &match))
        return false;
    draft_add(draft, line->origin);
    if (match.strings[0])
        draft_add_detail(draft, match.strings[0]);
    return true;
}

const struct log_collector aer_collector = {
    .id = "aer",
    .state_size = sizeof(struct aer_state),
    .patience = 6,
    .match = on_match,
    .line = on_line,
    .close = finish_all,
};
