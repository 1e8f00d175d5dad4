/* The scenarios that come with the program, in the file format. */
#pragma once

struct bundled_scenario {
    const char *name;
    const char *text;
};

/* Ends with a zeroed row. */
extern const struct bundled_scenario bundled_scenarios[];

const struct bundled_scenario *bundled_scenario_find(const char *name);
