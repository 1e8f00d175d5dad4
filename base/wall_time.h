/* A calendar time as a log gives it, which is often without a zone. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct wall_time {
    bool known;
    bool has_zone;
    int16_t zone_minutes; /* east of UTC */
    double seconds;       /* since 1970 in UTC; without a zone, as if the clock had shown UTC */
};

enum { WALL_TIME_TEXT_SIZE = 80 };

/* `month` counts from 1. The result has no zone. */
struct wall_time wall_time_from_civil(int year, int month, int day, double seconds_into_day);
/* Says which zone the clock reading `time` was taken in. */
struct wall_time wall_time_in_zone(struct wall_time time, int zone_minutes);
/* An instant, in this host's zone. */
struct wall_time wall_time_from_epoch(double seconds);

/* Reads ISO 8601, "YYYY-MM-DD[(T| )hh:mm[:ss[.f]][Z|+hh[:]mm]]". Returns where it ends, or NULL. */
const char *wall_time_parse(const char *text, struct wall_time *time);
/* ISO 8601 to the microsecond, or NULL for a time that is unknown or that wall_time_parse() could not read back. */
const char *wall_time_format(struct wall_time time, char text[WALL_TIME_TEXT_SIZE]);

/* The parts of that, for the looser stamps of logs. Each returns where it ends, or NULL. */
const char *wall_time_read_date(const char *text, int *year, int *month, int *day); /* also with slashes */
const char *wall_time_read_clock(const char *text, double *seconds);
const char *wall_time_read_offset(const char *text, struct wall_time *time);
/* The digits after a decimal point, perhaps none. */
const char *wall_time_read_fraction(const char *text, int *microseconds);

/* Whether a clock without a zone that showed `before` and then `after` may have been put back an hour for winter. */
bool wall_time_may_end_summer(double before, double after);
/* The same for spring, on the Sundays on which clocks are put forward. */
bool wall_time_may_begin_summer(double before, double after);
