#include "decoders/log/match/stored_event.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_STRINGS = sizeof(struct event) / sizeof(char *) };

/* Where an event's strings are. */
static struct {
    uint16_t offsets[MOST_STRINGS];
    size_t count;
} string_fields;

static void list_string_fields(void)
{
    FOR_EACH (field, event_record.fields, event_record.field_count)
        if (field->type == FIELD_STRING)
            string_fields.offsets[string_fields.count++] = (uint16_t)field->offset;
}

void stored_event_set(struct stored_event *stored, const struct event *event)
{
    if (!string_fields.count)
        list_string_fields();
    const char **places[MOST_STRINGS];
    size_t count = 0;
    stored->event = *event;
#pragma GCC unroll 8
    for (size_t i = 0; i < string_fields.count; i++)
        if (*(const char *const *)((const char *)event + string_fields.offsets[i]))
            places[count++] = (const char **)((char *)&stored->event + string_fields.offsets[i]);
    size_t sizes[MOST_STRINGS];
    size_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += sizes[i] = strlen(*places[i]) + 1;
    if (total > stored->capacity) {
        free(stored->strings);
        stored->capacity = total + total / 4;
        stored->strings = xreallocarray(NULL, stored->capacity, 1);
    }
    for (size_t i = 0, used = 0; i < count; used += sizes[i++])
        *places[i] = memcpy(stored->strings + used, *places[i], sizes[i]);
}
