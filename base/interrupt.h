/* Ctrl-C as a flag that long loops poll, so that it ends a command and not the shell. */
#pragma once

#include <stdbool.h>

/* Catches SIGINT, SIGTERM and SIGHUP without SA_RESTART: a blocked read returns EINTR. */
void interrupt_catch(void);
bool interrupt_pending(void);
/* The signal that arrived, or 0. */
int interrupt_signal(void);
void interrupt_clear(void);
