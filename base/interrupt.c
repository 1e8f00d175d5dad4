#include "base/interrupt.h"

#include <signal.h>

#include "base/alloc.h"

static volatile sig_atomic_t caught_signal;

static void note_signal(int number)
{
    caught_signal = number;
}

void interrupt_catch(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < ARRAY_SIZE(numbers); i++) {
        struct sigaction previous;
        /* nohup's choice stands. */
        if (numbers[i] == SIGHUP && sigaction(SIGHUP, NULL, &previous) == 0 && previous.sa_handler == SIG_IGN)
            continue;
        sigaction(numbers[i], &(struct sigaction){.sa_handler = note_signal}, NULL);
    }
}

bool interrupt_pending(void)
{
    return caught_signal != 0;
}

int interrupt_signal(void)
{
    return caught_signal;
}

void interrupt_clear(void)
{
    caught_signal = 0;
}
