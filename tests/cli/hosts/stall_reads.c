/* For LD_PRELOAD: opening a file whose path matches $STALL_FILES takes $STALL_SECONDS, and no signal shortens that. */
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): those of the C library are reserved */
int open(const char *path, int flags, ...)
{
    const char *pattern = getenv("STALL_FILES"), *seconds = getenv("STALL_SECONDS"), *journal = getenv("STALL_JOURNAL");
    if (pattern && seconds && journal && fnmatch(pattern, path, FNM_EXTMATCH) == 0) {
        int descriptor = (int)syscall(SYS_openat, AT_FDCWD, journal, O_WRONLY | O_APPEND | O_CREAT, 0600);
        dprintf(descriptor, "%s\n", path);
        close(descriptor);
        long milliseconds = (long)(strtod(seconds, NULL) * 1000);
        struct timespec left = {.tv_sec = milliseconds / 1000, .tv_nsec = milliseconds % 1000 * 1000000};
        while (nanosleep(&left, &left) != 0 && errno == EINTR)
            continue;
    }
    return (int)syscall(SYS_openat, AT_FDCWD, path, flags, 0600);
}

int open64(const char *path, int flags, ...) __attribute__((alias("open")));
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
