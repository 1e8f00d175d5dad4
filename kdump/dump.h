/* An open dump: libkdumpfile reads its format and translates its addresses. */
#pragma once

#include <libkdumpfile/kdumpfile.h>

#include "kdump/locate.h"
#include "kdump/memory.h"
#include "kdump/vmcoreinfo.h"

struct dump {
    kdump_ctx_t *library;
    addrxlat_ctx_t *translator;
    addrxlat_sys_t *layout; /* NULL when the page tables cannot be read */
    ARRAY_OF(int) descriptors;
    bool cut_short; /* a flattened stream that lacked its end */
    struct memory memory;
    struct vmcoreinfo info;
    struct error untranslatable; /* why not */
};

/* `dump` starts zeroed, must not move, and is closed whether or not this succeeds. */
bool dump_open(struct dump *dump, const struct crash_files *files, struct error *error);
void dump_close(struct dump *dump);

/* NULL when the dump does not say. */
const char *dump_architecture(const struct dump *dump);
const char *dump_host_name(const struct dump *dump);
