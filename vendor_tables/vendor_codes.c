#include "vendor_tables/vendor_codes.h"

#include "base/text.h"
#include "vendor_tables/families/family.h"
#include "vendor_tables/site.h"

static bool numbers_agree(struct opt_int a, struct opt_int b)
{
    return !a.known || !b.known || a.value == b.value;
}

static bool code_fits(const struct vendor_code *code, const struct vendor_query *query)
{
    return numbers_agree(some_int(code->vendor_err), query->vendor_err) && numbers_agree(code->status, query->status) &&
           numbers_agree(code->hw_syndrome, query->hw_syndrome) && sides_agree(code->side, query->side) &&
           (!query->family || text_equal(code->family, query->family));
}

/* Searches one table, whose rows have the positions from `*first` on, and moves `*first` past it. */
static const struct vendor_code *next_in(const struct vendor_code *codes, size_t count, size_t *first,
                                         const struct vendor_query *query, size_t *position)
{
    while (*position < *first + count) {
        const struct vendor_code *code = &codes[(*position)++ - *first];
        if (code_fits(code, query))
            return code;
    }
    *first += count;
    return NULL;
}

const struct vendor_code *vendor_code_next(const struct vendor_query *query, size_t *position)
{
    size_t first = 0;
    const struct vendor_code *code = NULL;
    if (query->site)
        code = next_in(query->site->vendor_codes.items, query->site->vendor_codes.count, &first, query, position);
    for (size_t i = 0; !code && family_at(i); i++)
        code = next_in(family_at(i)->codes, family_at(i)->code_count, &first, query, position);
    return code;
}

/* The first row that fits, unless a later one has another status and the query cannot tell them apart. */
static const struct vendor_code *only_code(const struct vendor_query *query)
{
    size_t position = 0;
    const struct vendor_code *best = NULL;
    for (const struct vendor_code *code; (code = vendor_code_next(query, &position));) {
        if (code->hw_syndrome.known && !query->hw_syndrome.known)
            continue;
        if (query->status.known)
            return code;
        if (best && !numbers_agree(best->status, code->status))
            return NULL;
        best = best ? best : code;
    }
    return best;
}

const struct vendor_code *vendor_code_for_event(const struct event *event, const struct site *site)
{
    struct vendor_query query = {
        .site = site,
        .family = text_or(event->driver, event->cqe_format),
        .vendor_err = event->vendor_err,
        .status = event->wc_status,
        .hw_syndrome = event->hw_syndrome,
        .side = event->side,
    };
    if (!query.vendor_err.known)
        return NULL;
    if (query.family)
        return only_code(&query);
    const struct vendor_code *code = NULL;
    for (size_t i = 0; !code && query.status.known && family_at(i); i++) {
        query.family = family_at(i)->name;
        code = family_at(i)->codes_are_distinctive ? only_code(&query) : NULL;
    }
    return code;
}

struct opt_int status_from_vendor_err(const char *family_name, int64_t vendor_err, enum event_side side)
{
    const struct family *family = family_find(family_name);
    if (!family || !family->code_decides_status)
        return (struct opt_int){0};
    const struct vendor_code *code =
        only_code(&(struct vendor_query){.family = family->name, .vendor_err = some_int(vendor_err), .side = side});
    return code ? code->status : (struct opt_int){0};
}

struct opt_int status_from_syndrome(const char *family_name, int64_t syndrome, enum event_side side)
{
    const struct family *family = family_find(family_name);
    if (!family || !family->syndromes)
        return status_from_vendor_err(family_name, syndrome, side);
    const struct syndrome *known = family_syndrome(family, syndrome);
    return known ? some_int(known->status) : (struct opt_int){0};
}

const char *syndrome_name(const char *family_name, int64_t syndrome)
{
    const struct family *family = family_find(family_name);
    if (!family)
        return NULL;
    if (family->syndromes) {
        const struct syndrome *known = family_syndrome(family, syndrome);
        return known ? known->name : NULL;
    }
    const struct vendor_code *code =
        only_code(&(struct vendor_query){.family = family->name, .vendor_err = some_int(syndrome)});
    return code ? code->name : NULL;
}
