#include "live/sysfs/kernel_symbols.h"

#include "base/text.h"

struct opt_int kernel_has_symbol(const struct tree *tree, const char *name)
{
    CLEANUP(arena_deinit) struct arena scratch = {0};
    const char *symbols = tree_text(tree, &scratch, "/proc/kallsyms");
    if (!symbols || !*symbols)
        return (struct opt_int){0};
    /* A module's symbol is followed by a tab and "[module]". */
    return some_int(text_contains(symbols, arena_printf(&scratch, " %s\t", name)) ||
                    text_contains(symbols, arena_printf(&scratch, " %s\n", name)) ||
                    text_ends(symbols, arena_printf(&scratch, " %s", name)));
}
