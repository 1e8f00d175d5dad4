/* A scenario and its verdict. All but the list go into an object that the caller has begun. */
#pragma once

#include "cli/report/output.h"
#include "replay/verdict.h"

void report_bundled_scenarios(struct output *output);

void report_scenario(struct output *output, const struct scenario *scenario);
void report_scenario_file(struct output *output, const struct scenario *scenario);
void report_verdict(struct output *output, const struct scenario *scenario, const struct verdict *verdict);
/* The settings that were used, and what the profiles rest on. */
void report_scenario_basis(struct output *output, const struct scenario *scenario);
/* Where a paused replay stands; the outcome too once nothing `remains`. */
void report_replay_position(struct output *output, double now, size_t remains, const struct outcome *outcome);

/* JSON only: survives, stall, application_error and cut_off. */
void report_outcome_keys(struct output *output, const struct outcome *outcome);
/* JSON only: KEY, KEY_min and KEY_max. */
void report_range_keys(struct output *output, const char *key, struct range range);
/* "8.59 s" */
void format_seconds(double seconds, struct strbuf *text);
/* "8.59 s (4.29 to 17.2 s)", without the range if it is a point. */
void format_range(struct range range, struct strbuf *text);
