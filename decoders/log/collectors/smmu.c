/* An event of an Arm SMMUv3: its number, its four words and, in recent kernels, the same in words. */
#include <inttypes.h>

#include "decoders/log/collectors/collectors.h"
#include "decoders/log/collectors/draft.h"

/* EVT_ID_* and EVTQ_* of drivers/iommu/arm/arm-smmu-v3/arm-smmu-v3.h */
enum { FIRST_ADDRESS_FAULT = 0x10, LAST_ADDRESS_FAULT = 0x13, STREAM_ID_SHIFT = 32, READ_BIT = 35, WORD_COUNT = 4 };

struct smmu_state {
    struct draft draft;
    bool has_address; /* other events use the words differently */
    bool decoded;
    unsigned words_seen;
};

static void finish(struct collection *collection)
{
    struct smmu_state *state = collection->state;

    draft_emit(&state->draft, collection);
    *state = (struct smmu_state){0};
}

static void on_match(struct collection *collection, const struct rule_match *match)
{
    struct smmu_state *state = collection->state;
    struct opt_int number = match->numbers[0];

    if (number.known || state->decoded)
        finish(collection);
    draft_add(&state->draft, &match->event);
    state->decoded = !number.known;
    state->has_address = number.value >= FIRST_ADDRESS_FAULT && number.value <= LAST_ADDRESS_FAULT;
}

static bool on_line(struct collection *collection, const struct log_line *line)
{
    struct smmu_state *state = collection->state;
    struct draft *draft = &state->draft;
    struct rule_match match;

    if (state->decoded || state->words_seen == WORD_COUNT ||
        !log_line_match(line, line->message, "{|{^}|: }0x{0:x}{$}", &match))
        return false;
    uint64_t word = (uint64_t)match.numbers[0].value;
    draft_add(draft, line->origin);
    /* Firmware tables map stream ids to PCI addresses, so the id alone names no device. */
    if (state->words_seen == 0)
        draft->event->detail = arena_printf(&draft->arena, "stream id 0x%" PRIx64, word >> STREAM_ID_SHIFT);
    else if (state->words_seen == 1 && state->has_address)
        draft->event->access = word >> READ_BIT & 1 ? "read" : "write";
    else if (state->words_seen == 2 && state->has_address)
        draft->event->address = arena_printf(&draft->arena, "0x%" PRIx64, word);
    state->words_seen++;
    return true;
}

const struct log_collector smmu_collector = {
    .id = "smmu",
    .state_size = sizeof(struct smmu_state),
    .patience = 4,
    .match = on_match,
    .line = on_line,
    .close = finish,
};
