/* The shell's line splitting. Quoting the words and splitting again must give them back. */
#include <stdlib.h>

#include "base/text.h"
#include "cli/shell/words.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    AUTO_FREE char *line = xstrndup((const char *)bytes, size);
    CLEANUP(words_deinit) struct words words = {0};
    struct error error;
    if (!words_split(&words, line, false, &error))
        return 0;

    AUTO_STRBUF struct strbuf quoted = {0};
    for (size_t i = 0; i < words.list.count; i++) {
        strbuf_add(&quoted, " ''");
        for (const char *at = words.list.items[i]; *at; at++)
            strbuf_append(&quoted, (char[]){'\\', *at}, 2);
    }
    CLEANUP(words_deinit) struct words again = {0};
    if (!words_split(&again, strbuf_text(&quoted), false, &error) || again.list.count != words.list.count)
        abort();
    for (size_t i = 0; i < words.list.count; i++)
        if (!text_equal(words.list.items[i], again.list.items[i]))
            abort();
    return 0;
}
