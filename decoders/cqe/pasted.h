/* The error CQEs in pasted text, where no log rule says whose they are. */
#pragma once

#include "decoders/cqe/cqe.h"

struct pasted_cqe {
    struct cqe cqe;
    size_t line; /* where its dump begins */
};

/* A zeroed one is empty. */
struct pasted {
    ARRAY_OF(struct pasted_cqe) cqes;
    ARRAY_OF(const char *) problems; /* one for each dump that fits no format, or several */
    struct arena arena;
};

void pasted_deinit(struct pasted *pasted);
/* With CQE_FORMAT_NONE, each dump's structure and heading decide its format. */
void pasted_read(struct pasted *pasted, const char *text, size_t length, enum cqe_format format);
