#include "base/clock.h"

#include <limits.h>
#include <math.h>
#include <time.h>

static double seconds_on(clockid_t clock)
{
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

double clock_epoch(void)
{
    return seconds_on(CLOCK_REALTIME);
}

double clock_steady(void)
{
    return seconds_on(CLOCK_MONOTONIC);
}

int clock_timeout_until(double deadline)
{
    return (int)fmax(0, fmin(INT_MAX, ceil((deadline - clock_steady()) * 1000)));
}
