/* Bytes from a file, or unpacked from another stream, with a look ahead. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

#include "base/error.h"

struct archive_entry;

enum { STREAM_PEEK_SIZE = 16 << 10 };

/* Shared by all that is unpacked from one path. */
struct expansion {
    uint64_t limit;
    uint64_t size;
};

/* The current member of `unpacker`, or else `descriptor`. */
struct input_stream {
    int descriptor;
    struct unpacker *unpacker;
    char ahead[STREAM_PEEK_SIZE];
    size_t ahead_start;
    size_t ahead_end;
    bool ended;
    struct error failure; /* met while looking ahead, and reported once those bytes are read */
};

ssize_t stream_read(struct input_stream *stream, void *buffer, size_t size, struct error *error);
/* Before the first read: fills `ahead`, unless the stream ends or fails first. Returns how much it holds. */
size_t stream_peek(struct input_stream *stream);

enum packing { PACKING_NONE, PACKING_COMPRESSED, PACKING_ARCHIVE };

enum packing stream_packing(struct input_stream *stream);

/* libarchive, reading a stream. A compressed stream is an archive of one member. */
struct unpacker *unpacker_create(struct input_stream *source, enum packing packing, struct expansion *expansion,
                                 struct error *error);
void unpacker_destroy(struct unpacker *unpacker);
/* Sets `*entry` to the next member, or to NULL at the end. */
bool unpacker_next(struct unpacker *unpacker, struct archive_entry **entry, struct error *error);
/* Whether reading a member failed in a way that leaves no next one. */
bool unpacker_is_broken(const struct unpacker *unpacker);
