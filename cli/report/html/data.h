/* Any part of a report as tables, so that a key added to the JSON needs no work here. */
#pragma once

#include "cli/report/html/markup.h"

/* The object's members other than those named in `skipped`, which is space-separated and may be NULL. */
void html_members(FILE *page, struct json_object *object, const char *skipped);
/* An array of objects, one row each, without the `skipped` columns. */
void html_table(FILE *page, struct json_object *array, const char *skipped);
/* An event's CQE, with each field's bytes in its own colour. Nothing if it holds none. */
void html_cqe(FILE *page, struct json_object *event);
