#include "decoders/input/walk.h"

#include <archive_entry.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/interrupt.h"
#include "base/text.h"
#include "decoders/input/rotation.h"
#include "decoders/input/stream.h"

enum { MOST_COMPRESSIONS = 3, DEEPEST_DIRECTORY = 64 };

struct walk {
    const struct input_visitor *visitor;
    struct expansion expansion;
    struct strbuf path; /* of what is being read */
    size_t top_length;
    size_t archive_length;
    unsigned archives; /* around it */
    unsigned directories;
};

static bool walk_stream(struct walk *walk, struct input_stream *stream, int64_t modified, unsigned compressions,
                        struct error *error);

static const char *name_of(const struct walk *walk)
{
    const char *name = walk->path.bytes + walk->top_length;
    return name + (*name == '/');
}

static void descend(struct walk *walk, const char *name)
{
    while (*name == '/' || text_starts(name, "./"))
        name++;
    if (!text_ends(walk->path.bytes, "/"))
        strbuf_add_char(&walk->path, '/');
    strbuf_add(&walk->path, name);
}

static bool is_wanted(const struct walk *walk)
{
    return !walk->visitor->wants || walk->visitor->wants(walk->visitor->context, name_of(walk));
}

static bool visit(struct walk *walk, struct input_member member, struct error *error)
{
    member.path = walk->path.bytes;
    member.name = name_of(walk);
    member.archive_length = walk->archive_length;
    return walk->visitor->visit(walk->visitor->context, &member, error);
}

/* Reports a member's failure, unless it must end the walk. Returns whether the walk goes on. */
static bool survive(struct walk *walk, struct error *error)
{
    if (error->kind == ERROR_INTERRUPTED || walk->expansion.size > walk->expansion.limit)
        return false;
    error_prefix(error, "%s", walk->path.bytes);
    if (walk->visitor->problem)
        walk->visitor->problem(walk->visitor->context, error);
    return true;
}

static bool walk_unpacked(struct walk *walk, struct unpacker *unpacker, int64_t modified, unsigned compressions,
                          struct error *error)
{
    AUTO_FREE struct input_stream *stream = xcalloc(1, sizeof(*stream));
    stream->unpacker = unpacker;
    return walk_stream(walk, stream, modified, compressions, error);
}

static bool walk_entry(struct walk *walk, struct unpacker *unpacker, struct archive_entry *entry, struct error *error)
{
    mode_t type = archive_entry_filetype(entry);
    if ((type != AE_IFREG && type != AE_IFLNK) || !is_wanted(walk))
        return true;
    if (type == AE_IFLNK)
        return visit(walk, (struct input_member){.link_target = text_or(archive_entry_symlink(entry), "")}, error);
    return walk_unpacked(walk, unpacker, archive_entry_mtime(entry), 0, error);
}

static bool walk_entries(struct walk *walk, struct unpacker *unpacker, struct error *error)
{
    size_t length = walk->path.length;
    for (struct archive_entry *entry; unpacker_next(unpacker, &entry, error);) {
        if (!entry)
            return true;
        descend(walk, text_or(archive_entry_pathname(entry), text_or(archive_entry_pathname_utf8(entry), "?")));
        /* When the archive itself ends or breaks in a member, that is one failure and not two. */
        bool goes_on =
            walk_entry(walk, unpacker, entry, error) || (!unpacker_is_broken(unpacker) && survive(walk, error));
        strbuf_truncate(&walk->path, length);
        if (!goes_on)
            return false;
    }
    return false;
}

static bool walk_archive(struct walk *walk, struct input_stream *stream, struct error *error)
{
    if (walk->archives == INPUT_NESTING_LIMIT)
        return FAIL(error, ERROR_LIMIT, "archives are nested more than %d deep; unpack the outer ones first",
                    INPUT_NESTING_LIMIT);
    struct unpacker *unpacker = unpacker_create(stream, PACKING_ARCHIVE, &walk->expansion, error);
    if (!unpacker)
        return false;
    if (!walk->archives++)
        walk->archive_length = walk->path.length;
    bool done = walk_entries(walk, unpacker, error);
    if (!--walk->archives)
        walk->archive_length = 0;
    unpacker_destroy(unpacker);
    return done;
}

static bool walk_compressed(struct walk *walk, struct input_stream *stream, int64_t modified, unsigned compressions,
                            struct error *error)
{
    if (compressions == MOST_COMPRESSIONS)
        return FAIL(error, ERROR_LIMIT, "it is compressed more than %d times over", MOST_COMPRESSIONS);
    struct unpacker *unpacker = unpacker_create(stream, PACKING_COMPRESSED, &walk->expansion, error);
    if (!unpacker)
        return false;
    struct archive_entry *entry;
    bool done = unpacker_next(unpacker, &entry, error) &&
                (entry ? walk_unpacked(walk, unpacker, modified, compressions + 1, error)
                       : visit(walk, (struct input_member){0}, error));
    unpacker_destroy(unpacker);
    return done;
}

static bool walk_stream(struct walk *walk, struct input_stream *stream, int64_t modified, unsigned compressions,
                        struct error *error)
{
    enum packing packing = stream_packing(stream);
    if (packing == PACKING_ARCHIVE)
        return walk_archive(walk, stream, error);
    if (packing == PACKING_COMPRESSED)
        return walk_compressed(walk, stream, modified, compressions, error);
    return visit(walk, (struct input_member){.modified = modified, .stream = stream}, error);
}

static bool walk_descriptor(struct walk *walk, int descriptor, struct error *error)
{
    struct stat status;
    bool is_file = fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode);
    AUTO_FREE struct input_stream *stream = xcalloc(1, sizeof(*stream));
    stream->descriptor = descriptor;
    return walk_stream(walk, stream, is_file ? status.st_mtime : 0, 0, error);
}

static bool walk_file(struct walk *walk, struct error *error)
{
    int descriptor = open(walk->path.bytes, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    if (descriptor < 0)
        return FAIL_ERRNO(error, errno, "cannot open it");
    bool done = walk_descriptor(walk, descriptor, error);
    close(descriptor);
    return done;
}

static bool walk_directory(struct walk *walk, struct error *error);

/* Devices, pipes and sockets are left alone: reading one may block or have effects. */
static bool walk_directory_entry(struct walk *walk, struct error *error)
{
    struct stat status;
    if (interrupt_pending())
        return FAIL(error, ERROR_INTERRUPTED, "interrupted");
    if (lstat(walk->path.bytes, &status) != 0)
        return FAIL_ERRNO(error, errno, "cannot examine it");
    if (S_ISDIR(status.st_mode))
        return walk_directory(walk, error);
    if ((!S_ISREG(status.st_mode) && !S_ISLNK(status.st_mode)) || !is_wanted(walk))
        return true;
    if (S_ISREG(status.st_mode))
        return walk_file(walk, error);
    char target[PATH_MAX] = {0};
    if (readlink(walk->path.bytes, target, sizeof(target) - 1) < 0)
        return FAIL_ERRNO(error, errno, "cannot read the link");
    return visit(walk, (struct input_member){.link_target = target}, error);
}

static int is_child(const struct dirent *entry)
{
    return !text_equal(entry->d_name, ".") && !text_equal(entry->d_name, "..");
}

static int compare_entries(const struct dirent **a, const struct dirent **b)
{
    return rotation_compare((*a)->d_name, (*b)->d_name);
}

static bool walk_directory(struct walk *walk, struct error *error)
{
    if (walk->directories == DEEPEST_DIRECTORY)
        return FAIL(error, ERROR_LIMIT, "directories are nested more than %d deep", DEEPEST_DIRECTORY);
    struct dirent **entries;
    int count = scandir(walk->path.bytes, &entries, is_child, compare_entries);
    if (count < 0)
        return FAIL_ERRNO(error, errno, "cannot list it");
    size_t length = walk->path.length;
    bool goes_on = true;
    walk->directories++;
    for (int i = 0; i < count; i++) {
        descend(walk, entries[i]->d_name);
        goes_on = goes_on && (walk_directory_entry(walk, error) || survive(walk, error));
        strbuf_truncate(&walk->path, length);
        free(entries[i]);
    }
    walk->directories--;
    free(entries);
    return goes_on;
}

bool input_walk(const char *path, const struct input_visitor *visitor, struct error *error)
{
    struct walk walk = {.visitor = visitor, .top_length = strlen(path)};
    walk.expansion.limit = visitor->expansion_limit ? visitor->expansion_limit : INPUT_EXPANSION_LIMIT;
    strbuf_add(&walk.path, path);
    struct stat status;
    bool done;
    if (text_equal(path, "-"))
        done = walk_descriptor(&walk, STDIN_FILENO, error);
    else if (stat(path, &status) == 0 && S_ISDIR(status.st_mode))
        done = walk_directory(&walk, error);
    else
        done = walk_file(&walk, error);
    strbuf_deinit(&walk.path);
    return done || FAIL_WITHIN(error, "%s", text_equal(path, "-") ? "standard input" : path);
}

const char *input_peek(struct input_member *member, size_t *size)
{
    *size = member->stream ? stream_peek(member->stream) : 0;
    return member->stream ? member->stream->ahead : "";
}

ssize_t input_read(struct input_member *member, void *buffer, size_t size, struct error *error)
{
    return member->stream ? stream_read(member->stream, buffer, size, error) : 0;
}

bool input_read_all(struct input_member *member, size_t limit, struct strbuf *content, struct error *error)
{
    char block[STREAM_PEEK_SIZE];
    for (size_t total = 0;;) {
        ssize_t count = input_read(member, block, sizeof(block), error);
        if (count <= 0)
            return count == 0;
        total += (size_t)count;
        if (total > limit)
            return FAIL(error, ERROR_LIMIT, "it is larger than the limit of %zu bytes", limit);
        strbuf_append(content, block, (size_t)count);
    }
}
