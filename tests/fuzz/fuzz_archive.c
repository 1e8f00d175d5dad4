/* Archives, compression, sosreports and the check for binary files. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "decoders/log/decoder.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void read_event(void *arena, const struct event *event)
{
    event_copy(event, arena);
    arena_deinit(arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct arena arena;
    static struct log_decoder *decoder;
    struct error error;
    if (!decoder)
        decoder = log_decoder_create(
            &(struct log_decoder_options){.sink = {read_event, &arena}, .expansion_limit = 1 << 18}, &error);
    int descriptor = memfd_create("archive", 0);
    if (!decoder || write(descriptor, data, size) != (ssize_t)size)
        abort();
    AUTO_FREE char *path = xasprintf("/proc/self/fd/%d", descriptor);
    log_decoder_read_path(decoder, path, &error);
    close(descriptor);
    return 0;
}
