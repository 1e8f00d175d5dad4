#include "live/host_tree.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"

enum { FILE_LIMIT = 64 << 20 };

const char *host_sysroot(void)
{
    const char *root = getenv("RDMADIAG_SYSROOT");
    return root && *root ? root : NULL;
}

static char *rooted(const char *path)
{
    return xasprintf("%s%s", text_or(host_sysroot(), ""), path);
}

/* Not file_read(): a GID table is thousands of tiny files, and messages name the host's path, not ours. */
static bool read_file(void *context, const char *path, struct strbuf *content, struct error *error)
{
    (void)context;
    AUTO_FREE char *real = rooted(path);
    int descriptor = open(real, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return FAIL_ERRNO(error, errno, "cannot read %s", path);
    char block[4096];
    ssize_t size = 0;
    while (content->length < FILE_LIMIT && (size = read(descriptor, block, sizeof(block))) > 0)
        strbuf_append(content, block, (size_t)size);
    int code = errno;
    close(descriptor);
    if (size > 0)
        return FAIL(error, ERROR_LIMIT, "%s is larger than %d MiB", path, FILE_LIMIT >> 20);
    return size == 0 || FAIL_ERRNO(error, code, "cannot read %s", path);
}

static bool list_directory(void *context, const char *path, struct name_list *entries, struct error *error)
{
    (void)context;
    AUTO_FREE char *real = rooted(path);
    DIR *directory = opendir(real);
    if (!directory)
        return FAIL_ERRNO(error, errno, "cannot list %s", path);
    for (const struct dirent *entry; (entry = readdir(directory));)
        if (!text_in_words(entry->d_name, ". .."))
            name_list_add(entries, entry->d_name);
    closedir(directory);
    return true;
}

static char *resolve_path(void *context, const char *path)
{
    (void)context;
    AUTO_FREE char *real = rooted(path);
    AUTO_FREE char *target = realpath(real, NULL);
    AUTO_FREE char *root = host_sysroot() ? realpath(host_sysroot(), NULL) : NULL;
    if (!target)
        return NULL;
    return xstrdup(root && root[1] && text_starts(target, root) ? target + strlen(root) : target);
}

struct file_tree host_tree(void)
{
    return (struct file_tree){.read = read_file, .list = list_directory, .resolve = resolve_path};
}
