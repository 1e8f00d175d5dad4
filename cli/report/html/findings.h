/* The `suspects` and `incidents` of a report. */
#pragma once

#include "cli/report/html/markup.h"

void html_findings(FILE *page, struct json_object *report);
