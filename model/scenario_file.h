/* The scenario file, rdmadiag-scenario(5). */
#pragma once

#include "model/scenario.h"

enum { SCENARIO_FILE_VERSION = 1, SCENARIO_FILE_LIMIT = 1 << 20 };

/* Fills a zeroed scenario. An error reads "NAME:LINE: what was found; what was expected". */
bool scenario_parse(struct scenario *scenario, const char *name, const char *text, size_t size, struct error *error);
bool scenario_read(struct scenario *scenario, const char *path, struct error *error);
/* Adds the file's text. Defaults are written as comments, so that they follow a later change of profile. */
void scenario_format(const struct scenario *scenario, struct strbuf *text);
