#include "cli/report/explain/topic.h"

#include <inttypes.h>

struct readings subject_readings(const struct topic *topic, const char *subject)
{
    struct readings readings = {0};
    int64_t value;
    if (topic->hex && text_to_int(subject, 16, &value) && value >= 0)
        readings.values[readings.count++] = value;
    if (text_to_int(subject, 0, &value) && value >= 0 && !readings_have(&readings, value))
        readings.values[readings.count++] = value;
    return readings;
}

bool readings_have(const struct readings *readings, int64_t value)
{
    for (size_t i = 0; i < readings->count; i++)
        if (readings->values[i] == value)
            return true;
    return false;
}

void report_readings(struct output *output, const struct readings *readings)
{
    if (readings->count < 2)
        return;
    AUTO_FREE char *text = xasprintf("%" PRId64 " may be hex, 0x%" PRIx64 ", or decimal, which is 0x%" PRIx64 ".",
                                     readings->values[1], readings->values[0], readings->values[1]);
    emit_prose(output, "ambiguity", STYLE_WARNING, "", text);
}

void emit_listed(struct output *output, struct opt_int value, const char *name, const char *text, const char *source)
{
    emit_object_begin(output, NULL);
    emit_int(output, "value", NULL, value);
    emit_string(output, "name", NULL, name);
    emit_string(output, "text", NULL, text);
    emit_string(output, "source", NULL, source);
    emit_object_end(output);
}
