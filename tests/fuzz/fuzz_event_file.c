/* Event files, read back and then diagnosed: no value in one may be trusted. */
#include <stdlib.h>

#include "decoders/log/decoder.h"
#include "diagnosis/diagnosis.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void forward(void *context, const struct event *event)
{
    const struct event_sink *sink = context;
    sink->accept(sink->context, event);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct event_sink sink;
    static struct log_decoder *decoder;
    struct error error;
    if (!decoder)
        decoder = log_decoder_create(&(struct log_decoder_options){.sink = {forward, &sink}}, &error);
    if (!decoder)
        abort();
    struct diagnosis *diagnosis = diagnosis_create(NULL);
    sink = diagnosis_sink(diagnosis);
    log_decoder_read_memory(decoder, "fuzz", data, size);
    diagnosis_finish(diagnosis);
    diagnosis_destroy(diagnosis);
    return 0;
}
