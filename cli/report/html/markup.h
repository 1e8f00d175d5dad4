/* Writing HTML in which outside text can only be text, and reading the JSON report that it is made from. */
#pragma once

#include <json-c/json.h>
#include <stdbool.h>
#include <stdio.h>

#include "base/alloc.h"
#include "base/optional.h"

/* Writes `markup` as it is, with each '@' replaced by the next argument, a string, escaped. NULL is empty. */
void html(FILE *page, const char *markup, ...);

/* Each takes a NULL object, and gives NULL, absent or 0 for a member that is missing or of another type. */
struct json_object *member(struct json_object *object, const char *key);
const char *member_text(struct json_object *object, const char *key);
struct opt_real member_number(struct json_object *object, const char *key);
size_t element_count(struct json_object *array);

/* A scalar as people read it, or an array of scalars joined by commas. The caller frees it. */
char *value_text(struct json_object *value);
