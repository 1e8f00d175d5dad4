#include "base/wall_time.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { LAST_YEAR = 9999 };

/* timegm() takes a lock and is too slow to call for each line of a log. */
struct wall_time wall_time_from_civil(int year, int month, int day, double seconds_into_day)
{
    enum { DAYS_FROM_YEAR_0_TO_1970 = 719468 };
    /* Counting from March puts the leap day last. */
    int64_t years = year - (month <= 2);
    int64_t months = (month + 9) % 12;
    int64_t days = 365 * years + years / 4 - years / 100 + years / 400 + (153 * months + 2) / 5 + day - 1;
    return (struct wall_time){.known = true,
                              .seconds = (double)(days - DAYS_FROM_YEAR_0_TO_1970) * 86400 + seconds_into_day};
}

struct wall_time wall_time_in_zone(struct wall_time time, int zone_minutes)
{
    time.has_zone = true;
    time.zone_minutes = (int16_t)zone_minutes;
    time.seconds -= 60.0 * zone_minutes;
    return time;
}

struct wall_time wall_time_from_epoch(double seconds)
{
    struct tm local;
    if (!(fabs(seconds) < 1e12) || !localtime_r(&(time_t){(time_t)seconds}, &local))
        return (struct wall_time){0};
    return (struct wall_time){
        .known = true, .has_zone = true, .zone_minutes = (int16_t)(local.tm_gmtoff / 60), .seconds = seconds};
}

/* Reads `separator` (unless NUL) and then exactly `count` digits, or leaves `*text` alone. */
static bool take_number(const char **text, char separator, int count, int largest, int *value)
{
    const char *at = *text;
    if (separator && *at++ != separator)
        return false;
    int number = 0;
    for (int i = 0; i < count; i++, at++) {
        if (*at < '0' || *at > '9')
            return false;
        number = 10 * number + (*at - '0');
    }
    if (number > largest)
        return false;
    *value = number;
    *text = at;
    return true;
}

static double take_fraction(const char **text)
{
    if ((**text != '.' && **text != ',') || !isdigit((unsigned char)(*text)[1]))
        return 0;
    int microseconds = 0;
    int weight = 100000;
    for (++*text; **text >= '0' && **text <= '9'; ++*text, weight /= 10)
        microseconds += weight * (**text - '0');
    return microseconds / 1e6;
}

static const char *take_zone(const char *text, struct wall_time *time)
{
    if (*text == 'Z') {
        *time = wall_time_in_zone(*time, 0);
        return text + 1;
    }
    char sign = *text;
    int hours;
    int minutes = 0;
    if ((sign == '+' || sign == '-') && take_number(&text, sign, 2, 23, &hours)) {
        take_number(&text, *text == ':' ? ':' : '\0', 2, 59, &minutes);
        *time = wall_time_in_zone(*time, (sign == '-' ? -1 : 1) * (60 * hours + minutes));
    }
    return text;
}

const char *wall_time_parse(const char *text, struct wall_time *time)
{
    int year;
    int month;
    int day;
    if (!take_number(&text, '\0', 4, LAST_YEAR, &year) || !take_number(&text, '-', 2, 12, &month) ||
        !take_number(&text, '-', 2, 31, &day) || !year || !month || !day)
        return NULL;
    const char *clock = text;
    int hour;
    int minute;
    int second = 0;
    if (!take_number(&clock, *clock == ' ' ? ' ' : 'T', 2, 24, &hour) || !take_number(&clock, ':', 2, 59, &minute)) {
        *time = wall_time_from_civil(year, month, day, 0);
        return text;
    }
    double fraction = take_number(&clock, ':', 2, 60, &second) ? take_fraction(&clock) : 0;
    *time = wall_time_from_civil(year, month, day, 3600 * hour + 60 * minute + second + fraction);
    return take_zone(clock, time);
}

const char *wall_time_format(struct wall_time time, char text[WALL_TIME_TEXT_SIZE])
{
    if (!time.known || !(fabs(time.seconds) < 1e12))
        return NULL;
    double whole = floor(time.seconds + 5e-7);
    long microseconds = lround((time.seconds - whole) * 1e6);
    struct tm civil;
    if (!gmtime_r(&(time_t){(time_t)whole + 60L * time.zone_minutes}, &civil))
        return NULL;
    int year = civil.tm_year + 1900;
    if (year < 1 || year > LAST_YEAR)
        return NULL;
    size_t length = (size_t)sprintf(text, "%04d", year); /* strftime() does not pad it */
    length += strftime(text + length, WALL_TIME_TEXT_SIZE / 2, "-%m-%dT%H:%M:%S", &civil);
    if (microseconds > 0)
        length += (size_t)sprintf(text + length, ".%06ld", microseconds);
    if (time.has_zone)
        sprintf(text + length, "%c%02d:%02d", time.zone_minutes < 0 ? '-' : '+', abs(time.zone_minutes) / 60,
                abs(time.zone_minutes) % 60);
    return text;
}
