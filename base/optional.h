/* Numbers that may be absent. Zeroed means absent; an absent string is NULL. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct opt_int {
    bool known;
    int64_t value;
};

struct opt_real {
    bool known;
    double value;
};

static inline struct opt_int some_int(int64_t value)
{
    return (struct opt_int){.known = true, .value = value};
}

static inline struct opt_real some_real(double value)
{
    return (struct opt_real){.known = true, .value = value};
}

static inline bool opt_is(struct opt_int number, int64_t value)
{
    return number.known && number.value == value;
}
