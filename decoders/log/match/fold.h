/*
 * Folds repeats. A storm prints a few messages over and over with other numbers in them, so what the scanner and the
 * templates found in one line of a shape is remembered, and the next is neither scanned nor searched. Wherever a
 * number could change the result it is tested, so a fold changes no event.
 */
#pragma once

#include "decoders/log/match/rule_table.h"

/* A zeroed one is empty. */
struct folds {
    struct fold_slot *slots;
    size_t size; /* roughly that of the arena, which keeps the folds that lost their slot */
    size_t refusals;
    struct arena arena;
    struct shape_literals anchors;
};

void folds_deinit(struct folds *folds);

/* The line's fold, or NULL until its shape has come often. It lasts until the next call. */
struct fold *folds_find(struct folds *folds, const struct subject *subject);

/* Lists the candidates that were remembered. False if the line must be scanned. */
bool fold_recall_candidates(const struct fold *fold, const struct subject *subject, struct candidates *candidates);
/* Does so once the shape has been scanned often. */
void fold_remember_candidates(struct fold *fold, const struct subject *subject, const struct candidates *candidates);

/* Gives the result of template_search(). */
bool fold_search(struct fold *fold, const struct template *template, const struct subject *subject, size_t from,
                 long *budget, struct template_match *match);
