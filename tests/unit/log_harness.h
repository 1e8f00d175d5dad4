/* Decodes text and describes the events as one line each: "key=value key=value". */
#pragma once

#include "tests/unit/unit.h"

#include <string.h>

#include "base/text.h"
#include "decoders/log/decoder.h"

struct transcript {
    const char *keys;    /* the fields to show, in the event's own order; NULL for all */
    const char *ignored; /* the fields to leave out */
    bool skips_guesses;  /* the general rules trust a line more when it has a host or a time */
    struct strbuf text;
};

static inline void transcribe(void *context, const struct event *event)
{
    struct transcript *transcript = context;
    const char *separator = "";
    if (transcript->skips_guesses && text_starts(event->rule, "general."))
        return;
    for (size_t i = 0; i < event_record.field_count; i++) {
        const struct field *field = &event_record.fields[i];
        if (!field_is_present(field, event) || (transcript->keys && !text_in_words(field->key, transcript->keys)) ||
            text_in_words(field->key, text_or(transcript->ignored, "")))
            continue;
        strbuf_printf(&transcript->text, "%s%s=", separator, field->key);
        field_format(field, event, &transcript->text);
        separator = " ";
    }
    strbuf_add_char(&transcript->text, '\n');
}

static inline struct log_decoder *create_decoder(struct log_decoder_options options, struct transcript *transcript)
{
    struct error error;
    options.sink = (struct event_sink){transcribe, transcript};
    struct log_decoder *decoder = log_decoder_create(&options, &error);
    if (!decoder)
        fail_msg("%s", error.message);
    return decoder;
}

/* Decodes `log` with one set of rules and compares the fields `keys` of its events with `expected`. */
static inline void expect_events(const struct log_rule_set *set, const struct log_collector *collector, const char *log,
                                 const char *keys, const char *expected)
{
    const struct log_rule_set *const sets[] = {set, NULL};
    const struct log_collector *const collectors[] = {collector, NULL};
    struct transcript transcript = {.keys = keys, .ignored = "file"};
    struct log_decoder *decoder =
        create_decoder((struct log_decoder_options){.rule_sets = sets, .collectors = collectors}, &transcript);
    log_decoder_read_memory(decoder, "test", log, strlen(log));
    log_decoder_destroy(decoder);
    if (!text_equal(strbuf_text(&transcript.text), expected))
        fail_msg("\n%s\ngave\n%sinstead of\n%s", log, strbuf_text(&transcript.text), expected);
    strbuf_deinit(&transcript.text);
}
