/* Visits the files of a directory or archive, unpacking in memory and never to disk. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

#include "base/error.h"
#include "base/strbuf.h"

enum { INPUT_NESTING_LIMIT = 3 };
#define INPUT_EXPANSION_LIMIT (UINT64_C(64) << 30)

/* Lasts only for the visit. */
struct input_member {
    const char *path; /* for people: "case.tar.xz/sosreport-node01/var/log/messages" */
    /* The end of `path`, below what was walked: "sosreport-node01/var/log/messages". Empty for a plain file. */
    const char *name;
    const char *link_target; /* for a symbolic link, which is not followed and has no content */
    int64_t modified;        /* seconds since 1970; 0 if unknown */
    size_t archive_length;   /* how much of `path` names the outermost archive around it; 0 for none */
    struct input_stream *stream;
};

struct input_visitor {
    void *context;
    /* Optional, and asked before a member is opened. An archive that is not wanted is not entered. */
    bool (*wants)(void *context, const char *name);
    /*
     * Gets each file, already decompressed; archives within are entered instead. A failure goes to
     * `problem` and the walk goes on, unless it is ERROR_INTERRUPTED or the expansion limit.
     */
    bool (*visit)(void *context, struct input_member *member, struct error *error);
    /* Optional. A member could not be read; the message names it. */
    void (*problem)(void *context, const struct error *problem);
    uint64_t expansion_limit; /* 0 means INPUT_EXPANSION_LIMIT */
};

/*
 * `path` is a directory, a tar or zip archive, a single file or "-", each perhaps compressed. A directory
 * is visited by name with rotated logs oldest first, an archive in its own order. For a single file,
 * a failed visit fails the walk.
 */
bool input_walk(const char *path, const struct input_visitor *visitor, struct error *error);

/* The first kilobytes of a member that has not been read yet. */
const char *input_peek(struct input_member *member, size_t *size);
/* Like read(2): the count, 0 at the end, or -1. */
ssize_t input_read(struct input_member *member, void *buffer, size_t size, struct error *error);
/* Appends the rest of the member. More than `limit` bytes is ERROR_LIMIT. */
bool input_read_all(struct input_member *member, size_t limit, struct strbuf *content, struct error *error);
