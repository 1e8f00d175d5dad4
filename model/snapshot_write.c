/* One record to a line: grep and diff work on the file, and a reader can pick up again after damage. */
#include <string.h>

#include "model/snapshot.h"

static void write_record(const struct record_type *type, const void *record, FILE *stream, struct text_filter filter)
{
    struct json_writer writer = {.stream = stream, .filter = filter};
    json_write_object_begin(&writer, NULL);
    record_write(type, record, &writer);
    json_write_object_end(&writer);
}

static void write_section(const struct state *state, enum section section, FILE *stream, struct text_filter filter)
{
    size_t count = state->sections[section].count;
    fprintf(stream, ",\n  \"%s\": [", section_types[section].key);
    for (size_t i = 0; i < count; i++) {
        fputs(i ? ",\n    " : "\n    ", stream);
        write_record(&section_types[section].record, state->sections[section].items[i], stream, filter);
    }
    fputs(count ? "\n  ]" : "]", stream);
}

static void write_log(const char *log, FILE *stream, struct text_filter filter)
{
    fputs(",\n  \"kernel_log\": [", stream);
    for (const char *rest = log; *rest;) {
        size_t length = strcspn(rest, "\n");
        AUTO_FREE char *line = xstrndup(rest, length);
        fputs(rest == log ? "\n    " : ",\n    ", stream);
        json_write_string(&(struct json_writer){.stream = stream, .filter = filter}, NULL, line);
        rest += length + (rest[length] == '\n');
    }
    fputs("\n  ]", stream);
}

void snapshot_write(const struct state *state, FILE *stream, struct text_filter filter)
{
    fprintf(stream,
            "{\n  \"schema\": %d,\n  \"format\": \"%s\",\n  \"version\": %d,\n  \"identity\": ", JSON_SCHEMA_VERSION,
            SNAPSHOT_FORMAT, SNAPSHOT_VERSION);
    write_record(&state_identity_record, &state->identity, stream, filter);
    /* First, so that a file that is cut short still says what it never held. */
    write_section(state, SECTION_GAPS, stream, filter);
    for (enum section section = 0; section < SECTION_COUNT; section++)
        if (section != SECTION_GAPS)
            write_section(state, section, stream, filter);
    if (state->kernel_log)
        write_log(state->kernel_log, stream, filter);
    fputs("\n}\n", stream);
}
