#include "decoders/cqe/pasted.h"

#include <stdlib.h>

#include "base/strbuf.h"
#include "decoders/cqe/dumps.h"
#include "decoders/cqe/layout.h"

enum { ROW_SIZE = 16, SHORT_ENTRY = 32, MLX5_LAST_ROW = CQE_MAX_SIZE - ROW_SIZE };

struct reader {
    struct pasted *pasted;
    enum cqe_format chosen;
};

void pasted_deinit(struct pasted *pasted)
{
    free(pasted->cqes.items);
    free(pasted->problems.items);
    arena_deinit(&pasted->arena);
    *pasted = (struct pasted){0};
}

/* A CQE with the dump's bytes from `start` to `end` at `offset`. */
static struct cqe cut(const struct dump *dump, enum cqe_format format, size_t start, size_t end, size_t offset)
{
    struct cqe cqe = {.format = format};
    for (size_t i = start; i < end && i < dump->bytes.count; i++)
        if (dump->bytes.items[i] != BYTE_LOST)
            cqe_put(&cqe, offset + i - start, &(uint8_t){(uint8_t)dump->bytes.items[i]}, 1);
    return cqe;
}

static bool all_zero(const struct dump *dump, size_t start, size_t end)
{
    for (size_t i = start; i < end; i++)
        if (dump->bytes.items[i] > 0)
            return false;
    return true;
}

/* Where the format is vouched for, a syndrome that no table knows is no reason to doubt it. */
static bool is_error(const struct cqe *cqe, bool vouched)
{
    struct opt_int syndrome = cqe_role_value(cqe, CQE_ROLE_SYNDROME);
    return cqe_plausible(cqe) || (vouched && cqe_side(cqe) != SIDE_UNKNOWN && syndrome.known && syndrome.value != 0);
}

static void keep(struct pasted *pasted, const struct dump *dump, const struct cqe *cqe)
{
    *ARRAY_PUSH(&pasted->cqes) = (struct pasted_cqe){.cqe = *cqe, .line = dump->line};
}

/* Without offsets, rows may be missing, so each CQE is found by its last row. */
static void cut_mlx5(const struct dump *dump, bool vouched, struct pasted *pasted)
{
    size_t size = dump->bytes.count;
    size_t previous_end = 0;
    for (size_t end = ROW_SIZE; end <= size; end += ROW_SIZE) {
        bool aligned = (end - previous_end) % CQE_MAX_SIZE == 0;
        bool expected = aligned || (end == size && (!dump->has_offsets || size == ROW_SIZE));
        if (!expected && (dump->has_offsets || !all_zero(dump, end - ROW_SIZE, end - ROW_SIZE + 4)))
            continue;
        bool whole = end - previous_end >= CQE_MAX_SIZE;
        struct cqe cqe = whole ? cut(dump, CQE_MLX5, end - CQE_MAX_SIZE, end, 0)
                               : cut(dump, CQE_MLX5, end - ROW_SIZE, end, MLX5_LAST_ROW);
        if (is_error(&cqe, vouched && expected)) {
            keep(pasted, dump, &cqe);
            previous_end = end;
        }
    }
}

/* An mlx4 entry of 64 bytes has its CQE in the second half, where this finds it too. */
static void cut_short_entries(const struct dump *dump, enum cqe_format format, bool vouched, struct pasted *pasted)
{
    for (size_t end = SHORT_ENTRY; end <= dump->bytes.count && dump->bytes.count % SHORT_ENTRY == 0;
         end += SHORT_ENTRY) {
        struct cqe cqe = cut(dump, format, end - SHORT_ENTRY, end, 0);
        if (is_error(&cqe, vouched))
            keep(pasted, dump, &cqe);
    }
}

/* Nothing marks a cxgb4 CQE and most bits are valid, so unannounced it needs a QP and clean reserved bytes. */
static bool looks_like_cxgb4(const struct dump *dump, size_t start, size_t end)
{
    struct cqe cqe = cut(dump, CQE_CXGB4, start, end, 0);
    size_t timestamp = end - 8;
    return cqe_plausible(&cqe) && !opt_is(cqe_role_value(&cqe, CQE_ROLE_QPN), 0) &&
           all_zero(dump, timestamp - start > 24 ? start + 24 : start + 16, timestamp);
}

static void cut_cxgb4(const struct dump *dump, bool vouched, struct pasted *pasted)
{
    size_t size = dump->bytes.count;
    for (size_t start = 0, end; start < size; start = end) {
        /* libcxgb4 prints an entry of 32 bytes on one line, and one of 64 on two. */
        end = start + SHORT_ENTRY;
        bool next_is_entry = dump->row_size == SHORT_ENTRY && end + SHORT_ENTRY <= size &&
                             looks_like_cxgb4(dump, end, end + SHORT_ENTRY);
        if (end < size && !next_is_entry)
            end += SHORT_ENTRY;
        struct cqe cqe = cut(dump, CQE_CXGB4, start, end, 0);
        if (vouched ? is_error(&cqe, true) : size % SHORT_ENTRY == 0 && looks_like_cxgb4(dump, start, end))
            keep(pasted, dump, &cqe);
    }
}

/* Whether the dump holds a CQE of the format. Each is added to `pasted`. */
static bool cut_cqes(const struct dump *dump, enum cqe_format format, bool vouched, struct pasted *pasted)
{
    size_t before = pasted->cqes.count;
    if (format == CQE_MLX5)
        cut_mlx5(dump, vouched, pasted);
    else if (format == CQE_CXGB4)
        cut_cxgb4(dump, vouched, pasted);
    else
        cut_short_entries(dump, format, vouched, pasted);
    return pasted->cqes.count > before;
}

/* The formats with an error marker that the dump fits, named in `names`. Returns the last. */
static enum cqe_format find_fits(const struct dump *dump, size_t *count, struct strbuf *names)
{
    enum cqe_format fit = CQE_FORMAT_NONE;
    for (enum cqe_format format = CQE_MLX5; format <= CQE_MTHCA; format++) {
        CLEANUP(pasted_deinit) struct pasted trial = {0};
        if (cut_cqes(dump, format, false, &trial)) {
            fit = format;
            ++*count;
            strbuf_join(names, " and ", cqe_format_name(format));
        }
    }
    return fit;
}

static const char *why_no_fit(const struct dump *dump, enum cqe_format format)
{
    size_t size = dump->bytes.count;
    bool may_be_mlx5 = format == CQE_MLX5 || (format == CQE_FORMAT_NONE && size % CQE_MAX_SIZE == 0);
    if (format == CQE_CXGB4)
        return "its status is 0, which is success";
    if (size % ROW_SIZE != 0)
        return "a row has 16 bytes, so some are missing or extra";
    if (all_zero(dump, 0, size))
        return "it is all zeros, so the row that matters is missing";
    if (may_be_mlx5 && dump->bytes.items[size - 1] >> 4 == 0xc)
        return "on mlx5, CQE opcode 0xc is a signature (T10-DIF) error, which has another layout";
    if (format != CQE_FORMAT_NONE)
        return "its opcode and syndrome do not mark an error";
    return "no format's opcode and syndrome mark an error; if it is from cxgb4, add --vendor cxgb4";
}

static void read_dump(void *context, const struct dump *dump)
{
    struct reader *reader = context;
    struct pasted *pasted = reader->pasted;
    enum cqe_format expected = reader->chosen ? reader->chosen : dump->announced;
    if (expected && cut_cqes(dump, expected, true, pasted))
        return;
    size_t fit_count = 0;
    AUTO_STRBUF struct strbuf fits = {0};
    enum cqe_format fit = find_fits(dump, &fit_count, &fits);
    if (!reader->chosen && fit_count == 1 && cut_cqes(dump, fit, false, pasted))
        return;
    bool cxgb4_shape = dump->double_words && dump->bytes.count % SHORT_ENTRY == 0;
    if (!reader->chosen && fit_count == 0 && cut_cqes(dump, CQE_CXGB4, cxgb4_shape, pasted))
        return;

    AUTO_STRBUF struct strbuf problem = {0};
    strbuf_printf(&problem, "line %zu: the dump of %zu bytes ", dump->line, dump->bytes.count);
    if (reader->chosen && fit_count > 0)
        strbuf_printf(&problem, "is no %s error CQE, but fits %s", cqe_format_name(expected), strbuf_text(&fits));
    else if (fit_count > 1)
        strbuf_printf(&problem, "fits %s alike; choose with --vendor", strbuf_text(&fits));
    else if (reader->chosen)
        strbuf_printf(&problem, "is no %s error CQE: %s", cqe_format_name(expected), why_no_fit(dump, expected));
    else
        strbuf_printf(&problem, "fits no error CQE of mlx5, mlx4, mthca or cxgb4: %s", why_no_fit(dump, expected));
    *ARRAY_PUSH(&pasted->problems) = arena_strdup(&pasted->arena, strbuf_text(&problem));
}

void pasted_read(struct pasted *pasted, const char *text, size_t length, enum cqe_format format)
{
    struct reader reader = {.pasted = pasted, .chosen = format};
    dumps_find(text, length, &(struct dump_sink){.accept = read_dump, .context = &reader});
}
