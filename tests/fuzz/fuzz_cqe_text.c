#include <stdlib.h>
#include <string.h>

#include "decoders/cqe/dump_row.h"
#include "decoders/cqe/pasted.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct dump_row row;
    if (dump_row_find((const char *)data, size, &row) && (row.start >= row.end || row.end > size))
        abort();

    CLEANUP(pasted_deinit) struct pasted pasted = {0};
    pasted_read(&pasted, (const char *)data, size, (enum cqe_format)(size % CQE_FORMAT_COUNT));
    for (size_t i = 0; i < pasted.cqes.count; i++) {
        const struct cqe *cqe = &pasted.cqes.items[i].cqe;
        char hex[CQE_HEX_SIZE];
        struct event event = {0};
        struct cqe again;
        cqe_decode(cqe, &event, hex);
        /* The report relies on the first two. */
        if (!event.wc_status.known || event.side == SIDE_UNKNOWN || !cqe_from_event(&event, &again) ||
            again.known != cqe->known || memcmp(again.bytes, cqe->bytes, sizeof(again.bytes)) != 0)
            abort();
    }
    return 0;
}
