#include "decoders/input/stream.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/interrupt.h"
#include "base/text.h"

struct unpacker {
    struct archive *archive;
    struct input_stream *source;
    struct expansion *expansion;
    bool expands; /* its output counts against the limit */
    bool broken;
    struct error source_failure;
    char block[64 << 10];
};

static bool unpacker_fail(struct unpacker *unpacker, struct error *error)
{
    if (unpacker->source_failure.kind != ERROR_NONE) {
        *error = unpacker->source_failure;
        return false;
    }
    const char *reason = text_or(archive_error_string(unpacker->archive), "it ends early");
    bool truncated = strcasestr(reason, "truncated") || !archive_error_string(unpacker->archive);
    return FAIL(error, truncated ? ERROR_TRUNCATED : ERROR_CORRUPT, "cannot unpack it (%s); is the file complete?",
                reason);
}

static ssize_t read_member(struct unpacker *unpacker, void *buffer, size_t size, struct error *error)
{
    struct expansion *expansion = unpacker->expansion;
    ssize_t count = archive_read_data(unpacker->archive, buffer, size);
    if (count < 0) {
        unpacker->broken = count == ARCHIVE_FATAL;
        unpacker_fail(unpacker, error);
        return -1;
    }
    expansion->size += unpacker->expands ? (uint64_t)count : 0;
    if (expansion->size <= expansion->limit)
        return count;
    error_set(error, ERROR_LIMIT, "it unpacks to more than the expansion limit of %" PRIu64 " bytes", expansion->limit);
    return -1;
}

static ssize_t read_source(struct input_stream *stream, void *buffer, size_t size, struct error *error)
{
    while (!interrupt_pending()) {
        if (stream->unpacker)
            return read_member(stream->unpacker, buffer, size, error);
        ssize_t count = read(stream->descriptor, buffer, size);
        if (count >= 0)
            return count;
        if (errno != EINTR) {
            error_set_errno(error, errno, "cannot read it");
            return -1;
        }
    }
    error_set(error, ERROR_INTERRUPTED, "interrupted");
    return -1;
}

ssize_t stream_read(struct input_stream *stream, void *buffer, size_t size, struct error *error)
{
    size_t ahead = stream->ahead_end - stream->ahead_start;
    if (ahead) {
        size = size < ahead ? size : ahead;
        memcpy(buffer, stream->ahead + stream->ahead_start, size);
        stream->ahead_start += size;
        return (ssize_t)size;
    }
    if (stream->failure.kind != ERROR_NONE) {
        *error = stream->failure;
        return -1;
    }
    return stream->ended ? 0 : read_source(stream, buffer, size, error);
}

size_t stream_peek(struct input_stream *stream)
{
    while (stream->ahead_end < sizeof(stream->ahead) && !stream->ended) {
        ssize_t count = read_source(stream, stream->ahead + stream->ahead_end,
                                    sizeof(stream->ahead) - stream->ahead_end, &stream->failure);
        stream->ended = count <= 0;
        stream->ahead_end += count > 0 ? (size_t)count : 0;
    }
    return stream->ahead_end;
}

enum packing stream_packing(struct input_stream *stream)
{
    static const struct {
        size_t offset;
        const char *magic;
        enum packing packing;
    } signatures[] = {
        {257, "ustar", PACKING_ARCHIVE},
        {0, "PK\x03\x04", PACKING_ARCHIVE},
        {0, "PK\x05\x06", PACKING_ARCHIVE},
        {0, "\x1f\x8b\x08", PACKING_COMPRESSED},
        {0, "\xfd\x37zXZ", PACKING_COMPRESSED},
        {0, "\x28\xb5\x2f\xfd", PACKING_COMPRESSED},
        {0, "\x50\x2a\x4d\x18", PACKING_COMPRESSED}, /* zstd, as pzstd begins it */
        {0, "\x04\x22\x4d\x18", PACKING_COMPRESSED}, /* lz4 */
        {4, "1AY&SY", PACKING_COMPRESSED},           /* bzip2 */
    };
    size_t size = stream_peek(stream);
    for (size_t i = 0; i < ARRAY_SIZE(signatures); i++) {
        size_t offset = signatures[i].offset;
        size_t length = strlen(signatures[i].magic);
        /* Text can have "ustar" at that place too, but not the NULs of a tar header. */
        if (size >= offset + length && memcmp(stream->ahead + offset, signatures[i].magic, length) == 0 &&
            (offset < 257 || memchr(stream->ahead, '\0', offset)))
            return signatures[i].packing;
    }
    return PACKING_NONE;
}

static la_ssize_t feed_archive(struct archive *archive, void *context, const void **block)
{
    struct unpacker *unpacker = context;
    *block = unpacker->block;
    ssize_t count = stream_read(unpacker->source, unpacker->block, sizeof(unpacker->block), &unpacker->source_failure);
    if (count < 0)
        archive_set_error(archive, EIO, "read failed");
    return count;
}

/* libarchive would run an external program for a compression that it was built without. */
static void enable_compressions(struct archive *archive)
{
    if (archive_zlib_version())
        archive_read_support_filter_gzip(archive);
    if (archive_liblzma_version())
        archive_read_support_filter_xz(archive);
    if (archive_libzstd_version())
        archive_read_support_filter_zstd(archive);
    if (archive_bzlib_version())
        archive_read_support_filter_bzip2(archive);
    if (archive_liblz4_version())
        archive_read_support_filter_lz4(archive);
}

struct unpacker *unpacker_create(struct input_stream *source, enum packing packing, struct expansion *expansion,
                                 struct error *error)
{
    struct unpacker *unpacker = xcalloc(1, sizeof(*unpacker));
    unpacker->archive = archive_read_new();
    unpacker->source = source;
    unpacker->expansion = expansion;
    if (packing == PACKING_COMPRESSED) {
        enable_compressions(unpacker->archive);
        archive_read_support_format_raw(unpacker->archive);
        archive_read_support_format_empty(unpacker->archive);
    } else {
        archive_read_support_format_tar(unpacker->archive);
        archive_read_support_format_zip_streamable(unpacker->archive);
    }
    if (archive_read_open(unpacker->archive, unpacker, NULL, feed_archive, NULL) != ARCHIVE_OK)
        unpacker_fail(unpacker, error);
    else if (packing == PACKING_COMPRESSED && archive_filter_count(unpacker->archive) < 2)
        error_set(error, ERROR_UNSUPPORTED, "its compression is damaged, or this build's libarchive lacks it");
    else
        return unpacker;
    unpacker_destroy(unpacker);
    return NULL;
}

void unpacker_destroy(struct unpacker *unpacker)
{
    archive_read_free(unpacker->archive);
    free(unpacker);
}

bool unpacker_next(struct unpacker *unpacker, struct archive_entry **entry, struct error *error)
{
    int status = archive_read_next_header(unpacker->archive, entry);
    if (status == ARCHIVE_EOF) {
        *entry = NULL;
        return true;
    }
    /* A warning is about a name that the locale cannot spell, or the like. */
    if (status != ARCHIVE_OK && status != ARCHIVE_WARN)
        return unpacker_fail(unpacker, error);
    /* What a plain tar member holds was counted when the archive was decompressed. */
    int format = archive_format(unpacker->archive) & ARCHIVE_FORMAT_BASE_MASK;
    unpacker->expands = format != ARCHIVE_FORMAT_TAR || archive_entry_sparse_count(*entry) > 0;
    return true;
}

bool unpacker_is_broken(const struct unpacker *unpacker)
{
    return unpacker->broken;
}
