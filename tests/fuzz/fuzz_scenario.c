/* A scenario that parses must also run, and must read back from its own text. */
#include <stdlib.h>

#include "model/scenario_file.h"
#include "replay/defaults.h"
#include "replay/simulation.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct scenario scenario = {0};
    struct scenario again = {0};
    struct error error;
    if (!scenario_parse(&scenario, "fuzz", (const char *)data, size, &error) ||
        !scenario_complete(&scenario, "fuzz", &error))
        return 0;

    CLEANUP(timeline_deinit) struct timeline timeline = {0};
    struct outcome outcome = simulate(&scenario, (enum pace)(size % PACE_COUNT), &timeline);
    for (size_t i = 1; i < timeline.entries.count; i++)
        if (!(timeline.entries.items[i].event.uptime.value >= timeline.entries.items[i - 1].event.uptime.value))
            abort();
    AUTO_STRBUF struct strbuf text = {0};
    scenario_format(&scenario, &text);
    if (!(outcome.stall >= 0) || !scenario_parse(&again, "again", strbuf_text(&text), text.length, &error))
        abort();
    return 0;
}
