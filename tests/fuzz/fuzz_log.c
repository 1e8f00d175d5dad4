/* Framing, rules and collectors. An input of odd size takes the path of long logs. */
#include <stdlib.h>
#include <string.h>

#include "decoders/log/decoder.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Touches every string, so that the sanitizer sees one that is dead. */
static void read_event(void *context, const struct event *event)
{
    struct arena arena = {0};
    event_copy(event, &arena);
    arena_deinit(&arena);
    ++*(size_t *)context;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static size_t events;
    static struct log_decoder *decoder;
    struct error error;
    if (!decoder)
        decoder = log_decoder_create(
            &(struct log_decoder_options){{read_event, &events}, &events, .unrecognized = read_event}, &error);
    if (!decoder)
        abort();
    log_decoder_begin(decoder, "fuzz");
    if (size % 2) {
        /* A flush settles the form from what has come, and JSON is never taken for a pasted text. */
        log_decoder_push(decoder, "{\"a\":1}\n", strlen("{\"a\":1}\n"));
        log_decoder_flush(decoder);
    }
    log_decoder_push(decoder, data, size);
    log_decoder_end(decoder);
    return 0;
}
