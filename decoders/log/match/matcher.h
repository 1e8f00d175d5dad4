/* Finds which rules match one line, and where. */
#pragma once

#include "decoders/log/lines/line.h"
#include "decoders/log/match/fold.h"
#include "decoders/log/records/unwrap.h"
#include "decoders/log/scan/scan.h"

/* A match whose values are not yet stored in an event. */
struct span {
    uint32_t rule;
    size_t start;
    size_t end;
    size_t literal_length;
    size_t first_value;
    size_t value_count;
};

struct log_matcher {
    struct rule_table *table;
    bool exhaustive;
    struct line *line;
    struct candidates candidates;
    struct folds folds;
    struct fold *fold; /* the line's, or NULL */
    ARRAY_OF(struct span) spans;
    ARRAY_OF(struct template_value) values;
};

void matcher_init(struct log_matcher *matcher, struct rule_table *table, bool exhaustive);
void matcher_deinit(struct log_matcher *matcher);

/* Lists the candidate rules of the line, to which the other calls then refer. */
void matcher_set_scanned_line(struct log_matcher *matcher, struct line *line, const struct line_hits *hits);

static inline void matcher_set_line(struct log_matcher *matcher, struct line *line)
{
    matcher_set_scanned_line(matcher, line, NULL);
}

/* Sets `spans` to every match of the candidates with this role, in the order of the line. */
void matcher_find(struct log_matcher *matcher, enum rule_role role);
/* Says how well rules match the line, and makes no event. */
void matcher_try(struct log_matcher *matcher, struct match_quality *quality);

static inline bool matcher_has_candidates(const struct log_matcher *matcher)
{
    return matcher->candidates.count != 0;
}

static inline bool matcher_found_anchor(const struct log_matcher *matcher)
{
    return matcher->candidates.anchored;
}

static inline bool matcher_folded_repeat(const struct log_matcher *matcher)
{
    return matcher->fold && matcher->candidates.anchored;
}

/* Whether the line may be a notice or JSON. */
static inline bool matcher_found_framing(const struct log_matcher *matcher)
{
    return candidates_have(&matcher->candidates, ROLE_FRAMING);
}

/* Whether `a` wins over `b` where they overlap. */
bool span_is_better(const struct span *a, const struct span *b);

static inline bool spans_overlap(const struct span *a, const struct span *b)
{
    return a->start < b->end && b->start < a->end;
}

/* Fills in the span's event. False if the rule's fix-up vetoes it. */
bool matcher_build(struct log_matcher *matcher, const struct span *span, const struct log_line *line,
                   struct rule_match *match);
