/* Says when a line that a rule knew may have lost its host or time to a form that we cannot read. */
#pragma once

#include "decoders/log/files/log_file.h"
#include "decoders/log/prefix/prefix.h"

/* Of one file. Zero it at the file's start. */
struct losses {
    uint64_t title; /* of the last kernel line that named no host */
    bool warned;
};

/* `title` is a hash of the heading above the line, or 0. Warns once for a file. */
void losses_check(struct losses *losses, const struct log_prefix *prefix, uint64_t title,
                  struct file_warnings *warnings);
