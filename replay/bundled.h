/* The scenarios that come with the program, in the file format. */
#pragma once

#include "model/scenario.h"

struct bundled_scenario {
    const char *name;
    const char *title;
    const char *statements;
};

/* Ends with a zeroed row. */
extern const struct bundled_scenario bundled_scenarios[];

const struct bundled_scenario *bundled_scenario_find(const char *name);
bool bundled_scenario_load(const struct bundled_scenario *bundled, struct scenario *scenario, struct error *error);
