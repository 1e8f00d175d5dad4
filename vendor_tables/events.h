/* Asynchronous events, connection manager events and the reasons for a reject. */
#pragma once

#include "vendor_tables/code.h"

/* A row's name is the word of event.event. */
extern const struct code_table async_events;
extern const struct code_table cm_events;
extern const struct code_table reject_reasons;
