/*
 * Joins the lines that a mailer or a terminal wrapped. The layout shows where a line may go on; where
 * it leaves doubt, two lines are joined only if a rule then matches better than it does on each.
 */
#pragma once

#include "decoders/log/records/record_list.h"

enum { UNWRAP_BATCH = 64 };

struct unwrap_line {
    struct strbuf text;
    int64_t number;
    size_t quoting; /* the length of its mail quoting */
    bool prefixed;
    bool from_kernel;
    bool names_device;
    bool is_heading;
    bool is_only_prefix;
    bool has_blank; /* a mailer leaves a single long word whole */
};

struct matched_stretch {
    size_t start;
    size_t end;
    size_t literal_length;
};

/* Where rules match a text, and how well. */
struct match_quality {
    bool specific; /* else the matches are those of fallback rules */
    ARRAY_OF(struct matched_stretch) stretches;
};

/* The one question that this stage asks of the next. Newlines in `text` mark seams that are in doubt. */
struct trial_matcher {
    void (*match_quality)(void *context, const char *text, size_t length, struct match_quality *quality);
    void *context;
};

/* Zero it and set the first three members. */
struct unwrapper {
    struct trial_matcher matcher;
    struct record_list *finished;
    struct prefix_hints hints;

    struct match_quality quality;
    struct scratch scratch;
    struct unwrap_line lines[UNWRAP_BATCH];
    size_t count;
    size_t width; /* at which this batch would have been wrapped */
    bool is_sure; /* several lines fit that width */
    bool cuts_words;
    struct strbuf joined;
};

void unwrapper_deinit(struct unwrapper *unwrapper);
void unwrapper_add(struct unwrapper *unwrapper, const char *bytes, size_t length, int64_t number);
void unwrapper_flush(struct unwrapper *unwrapper);
