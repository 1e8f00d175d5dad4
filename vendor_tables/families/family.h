/* What each adapter family publishes about its completion codes. A new family is a file here and a row in family.c. */
#pragma once

#include "vendor_tables/statuses.h"
#include "vendor_tables/vendor_codes.h"

/* An adapter's own completion code, where that is not its vendor_err. */
struct syndrome {
    int value;
    const char *name;
    enum wc_status status;
};

struct family {
    const char *name;
    const char *aliases;          /* space-separated, in lower case */
    const char *vendor_err_holds; /* a sentence */
    const struct vendor_code *codes;
    size_t code_count;
    const char *code_prefix;          /* of the names of its codes, in the driver's source */
    bool code_decides_status;         /* so a status can be derived from vendor_err alone */
    bool codes_are_distinctive;       /* no other family is known to pair the same code and status */
    const struct syndrome *syndromes; /* NULL where vendor_err is the syndrome */
    size_t syndrome_count;
    const char *syndrome_source;
};

#define FAMILY_CODES(array) .codes = (array), .code_count = ARRAY_SIZE(array)
#define FAMILY_SYNDROMES(array) .syndromes = (array), .syndrome_count = ARRAY_SIZE(array)

extern const struct family family_mlx5, family_mlx4, family_mthca, family_cxgb4, family_efa, family_bnxt_re,
    family_irdma, family_hns, family_erdma, family_ionic;

/* NULL past the last. */
const struct family *family_at(size_t index);
/* By name or alias; NULL for one without tables, and for NULL. */
const struct family *family_find(const char *name);
const struct syndrome *family_syndrome(const struct family *family, int64_t value);
