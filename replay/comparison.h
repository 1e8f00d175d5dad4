/* Predicted events beside real ones. Events that say the same thing fold into one row, under the first of them. */
#pragma once

#include "model/scenario.h"
#include "replay/timeline.h"

struct sighting {
    const struct event *event; /* NULL when this side has none */
    struct opt_real time;      /* from the loss */
    uint64_t count;
};

enum difference { DIFFERENCE_NONE, DIFFERENCE_EARLY, DIFFERENCE_LATE, DIFFERENCE_MISSING, DIFFERENCE_UNEXPECTED };

struct comparison_row {
    struct sighting predicted;
    struct sighting actual;
    enum difference difference;
};

/* A zeroed one is empty. It borrows the events. */
struct comparison {
    ARRAY_OF(struct comparison_row) rows;
    size_t differences;
};

void comparison_deinit(struct comparison *comparison);

bool events_say_the_same(const struct event *a, const struct event *b);
void comparison_add_predicted(struct comparison *comparison, const struct event *event);
bool comparison_expects(const struct comparison *comparison, const struct event *event);
void comparison_add_actual(struct comparison *comparison, struct sighting sighting);
/* Orders the rows by time and marks them. Times differ when more than 15% and `resolution` seconds apart. */
void comparison_finish(struct comparison *comparison, double resolution);

/* Compares the completions of a prediction and a live run. True if each queue's statuses come in the same order. */
bool compare_completions(struct comparison *comparison, const struct timeline *predicted,
                         const struct timeline *observed);
