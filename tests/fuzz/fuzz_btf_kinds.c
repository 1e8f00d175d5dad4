#include <assert.h>

#include "kdump/types/btf_kinds.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    for (int big = 0; big <= 1; big++) {
        AUTO_STRBUF struct strbuf bytes = {0};
        strbuf_append(&bytes, (const char *)data, size);
        bool changed = btf_replace_new_kinds(&bytes, big ? ORDER_BIG : ORDER_LITTLE);
        size_t differences = 0;
        for (size_t i = 0; i < size; i++)
            differences += (uint8_t)bytes.bytes[i] != data[i];
        assert(changed == (differences > 0));
    }
    return 0;
}
