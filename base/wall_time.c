#include "base/wall_time.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { LAST_YEAR = 9999, FARTHEST_ZONE_HOURS = 15 };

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

static inline bool is_decimal(char c)
{
    return c >= '0' && c <= '9';
}

/* The two digits at `text`, or more than any field may hold. */
static inline int two_digits(const char *text)
{
    return is_decimal(text[0]) && is_decimal(text[1]) ? 10 * (text[0] - '0') + text[1] - '0' : 100;
}

const char *wall_time_read_date(const char *text, int *year, int *month, int *day)
{
    if (two_digits(text) > 99 || two_digits(text + 2) > 99 || (text[4] != '-' && text[4] != '/'))
        return NULL;
    *year = 100 * two_digits(text) + two_digits(text + 2);
    *month = two_digits(text + 5);
    if (!*year || !*month || *month > 12 || text[7] != text[4])
        return NULL;
    *day = two_digits(text + 8);
    return *day && *day <= 31 ? text + 10 : NULL;
}

const char *wall_time_read_fraction(const char *text, int *microseconds)
{
    int value = 0;
    for (int digits = 0; digits < 6; digits++)
        value = 10 * value + (is_decimal(*text) ? *text++ - '0' : 0);
    while (is_decimal(*text))
        text++;
    *microseconds = value;
    return text;
}

const char *wall_time_read_clock(const char *text, double *seconds)
{
    if (two_digits(text) > 24 || text[2] != ':' || two_digits(text + 3) > 59)
        return NULL;
    int whole = 3600 * two_digits(text) + 60 * two_digits(text + 3);
    int microseconds = 0;
    text += 5;
    if (text[0] == ':' && is_decimal(text[1])) {
        if (two_digits(text + 1) > 60)
            return NULL;
        whole += two_digits(text + 1);
        text += 3;
    }
    if ((*text == '.' || *text == ',') && is_decimal(text[1]))
        text = wall_time_read_fraction(text + 1, &microseconds);
    *seconds = whole + microseconds / 1e6;
    return text;
}

const char *wall_time_read_offset(const char *text, struct wall_time *time)
{
    if ((*text != '+' && *text != '-') || two_digits(text + 1) > FARTHEST_ZONE_HOURS)
        return NULL;
    int minutes = 60 * two_digits(text + 1);
    const char *end = text + 3;
    if (is_decimal(end[*end == ':'])) {
        end += *end == ':';
        if (two_digits(end) > 59 || is_decimal(end[2]))
            return NULL;
        minutes += two_digits(end);
        end += 2;
    }
    *time = wall_time_in_zone(*time, *text == '-' ? -minutes : minutes);
    return end;
}

const char *wall_time_parse(const char *text, struct wall_time *time)
{
    int year;
    int month;
    int day;
    const char *date_end = wall_time_read_date(text, &year, &month, &day);
    if (!date_end || text[4] != '-')
        return NULL;
    double seconds = 0;
    const char *end = *date_end == 'T' || *date_end == ' ' ? wall_time_read_clock(date_end + 1, &seconds) : NULL;
    *time = wall_time_from_civil(year, month, day, seconds);
    if (!end)
        return date_end;
    if (*end == 'Z') {
        *time = wall_time_in_zone(*time, 0);
        return end + 1;
    }
    const char *zone_end = wall_time_read_offset(end, time);
    return zone_end ? zone_end : end;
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

bool wall_time_may_end_summer(double before, double after)
{
    enum { HOUR = 3600, LONGEST_SILENCE = 45 * 60, LAST_HOUR_OF_NIGHT = 3 };
    double hour = floor(after / HOUR);
    bool at_night = fmod(hour + 1, 24) <= LAST_HOUR_OF_NIGHT + 1;
    return at_night && floor(before / HOUR) == hour && after + HOUR - before < LONGEST_SILENCE;
}

bool wall_time_may_begin_summer(double before, double after)
{
    enum { HOUR = 3600, LONGEST_SILENCE = 15 * 60, MARCH = 2, SEPTEMBER = 8, OCTOBER = 9, SUNDAY = 0 };
    struct tm civil;
    if (after - before - HOUR >= LONGEST_SILENCE || floor(after / HOUR) != floor(before / HOUR) + 2 ||
        !(fabs(after) < 1e12) || !gmtime_r(&(time_t){(time_t)after}, &civil))
        return false;
    /* Europe, North America, New Zealand and Australia */
    int day = civil.tm_mday;
    bool in_its_week = (civil.tm_mon == MARCH && (day >= 25 || (day >= 8 && day <= 14))) ||
                       (civil.tm_mon == SEPTEMBER && day >= 24) || (civil.tm_mon == OCTOBER && day <= 7);
    return in_its_week && civil.tm_wday == SUNDAY && civil.tm_hour >= 2 && civil.tm_hour <= 4;
}
