#include "decoders/input/rotation.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

struct rotation {
    size_t base_length;
    enum { DATED, NUMBERED, CURRENT } style; /* oldest first */
    const char *suffix;
};

static size_t without_ending(const char *path, size_t length, const char *ending)
{
    size_t size = strlen(ending);
    return length > size && memcmp(path + length - size, ending, size) == 0 ? length - size : length;
}

static struct rotation parse(const char *path)
{
    static const char *const compressions[] = {".gz", ".xz", ".zst", ".bz2", ".lz4"};
    size_t length = strlen(path);
    for (size_t i = 0; i < sizeof(compressions) / sizeof(compressions[0]); i++)
        length = without_ending(path, length, compressions[i]);
    if (without_ending(path, length, ".old") < length)
        return (struct rotation){length - strlen(".old"), NUMBERED, "0"};
    size_t start = length;
    while (start && (isdigit((unsigned char)path[start - 1]) || path[start - 1] == '-'))
        start--;
    /* "node1-20240101": the date begins at the first dash that a year follows. */
    for (size_t at = start; at && at + 8 <= length; at++)
        if (strchr("-._", path[at - 1]) && strncmp(path + at, "20", 2) == 0 && strspn(path + at, "0123456789") >= 4)
            return (struct rotation){at - 1, DATED, path + at};
    size_t digits = strspn(path + start, "0123456789");
    /* The end of an address or a version is no rotation. */
    if (start > 1 && path[start - 1] == '.' && !isdigit((unsigned char)path[start - 2]) && start + digits == length &&
        digits >= 1 && digits <= 3)
        return (struct rotation){start - 1, NUMBERED, path + start};
    return (struct rotation){length, CURRENT, ""};
}

size_t rotation_base_length(const char *path)
{
    return parse(path).base_length;
}

int rotation_compare(const char *a, const char *b)
{
    struct rotation first = parse(a);
    struct rotation second = parse(b);
    int order = memcmp(a, b, first.base_length < second.base_length ? first.base_length : second.base_length);
    if (order)
        return order;
    if (first.base_length != second.base_length)
        return first.base_length < second.base_length ? -1 : 1;
    if (first.style != second.style)
        return first.style < second.style ? -1 : 1;
    if (first.style == NUMBERED)
        order = (int)(strtol(second.suffix, NULL, 10) - strtol(first.suffix, NULL, 10));
    return order ? order : strcmp(a, b);
}
