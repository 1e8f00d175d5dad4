#include "model/scenario_file.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/file.h"
#include "base/lines.h"
#include "base/text.h"

#define MAGIC "rdmadiag-scenario"
#define BLANKS " \t\r"

/* Cuts the next word off `*rest`. "" at the end of the line. */
static const char *take_word(char **rest)
{
    char *word = *rest + strspn(*rest, BLANKS "=");
    char *end = word + strcspn(word, BLANKS "=");
    *rest = *end ? end + 1 : end;
    *end = '\0';
    return word;
}

static bool expect_end(char *rest, struct error *error)
{
    const char *extra = take_word(&rest);
    return !*extra || FAIL(error, ERROR_USAGE, "'%.60s' follows the value; expected the end of the line", extra);
}

static bool parse_header(const char *first, char *rest, struct error *error)
{
    int64_t version;
    if (!text_equal(first, MAGIC) || !text_to_int(take_word(&rest), 10, &version) || version < 1)
        return FAIL(error, ERROR_USAGE,
                    "this is not a scenario; expected '" MAGIC " %d' first (for a log, use --from-log)",
                    SCENARIO_FILE_VERSION);
    if (version > SCENARIO_FILE_VERSION)
        return FAIL(error, ERROR_UNSUPPORTED, "version %" PRId64 " needs a newer rdmadiag; expected version %d",
                    version, SCENARIO_FILE_VERSION);
    return expect_end(rest, error);
}

static bool parse_title(struct scenario *scenario, const char *rest, struct error *error)
{
    rest += strspn(rest, BLANKS "=");
    size_t length = strlen(rest);
    while (length && strchr(BLANKS, rest[length - 1]))
        length--;
    if (length >= sizeof(scenario->title))
        return FAIL(error, ERROR_LIMIT, "the title has %zu bytes; expected fewer than %zu", length,
                    sizeof(scenario->title));
    memcpy(scenario->title, rest, length);
    scenario->title[length] = '\0';
    return true;
}

static bool parse_fault_clause(struct fault *fault, const char *word, const char *value, struct error *error)
{
    if (text_equal(word, "at"))
        return duration_parse(value, &fault->start, error);
    if (text_equal(word, "for"))
        return duration_parse(value, &fault->duration, error);
    if (text_equal(word, "every"))
        return duration_parse(value, &fault->period, error);
    if (!text_equal(word, "times"))
        return FAIL(error, ERROR_USAGE, "'%.60s' is not part of a fault; expected at, for, every or times", word);
    int64_t times;
    if (!text_to_int(value, 10, &times) || times < 1 || times > SCENARIO_MOST_OUTAGES)
        return FAIL(error, ERROR_USAGE, "times is '%.60s'; expected a whole number from 1 to %d", value,
                    SCENARIO_MOST_OUTAGES);
    fault->times = (unsigned)times;
    return true;
}

static bool parse_fault(struct scenario *scenario, char *rest, struct error *error)
{
    struct fault fault = {.duration = INFINITY};
    if (!fault_kind_parse(take_word(&rest), &fault.kind, error))
        return false;
    for (const char *word = take_word(&rest); *word; word = take_word(&rest))
        if (!parse_fault_clause(&fault, word, take_word(&rest), error))
            return false;
    return scenario_add_fault(scenario, fault, error);
}

static bool parse_statement(struct scenario *scenario, const char *first, char *rest, size_t line, struct error *error)
{
    if (text_equal(first, "title"))
        return parse_title(scenario, rest, error);
    if (text_equal(first, "fault"))
        return parse_fault(scenario, rest, error);
    return scenario_set(scenario, first, take_word(&rest), line, error) && expect_end(rest, error);
}

bool scenario_parse(struct scenario *scenario, const char *name, const char *text, size_t size, struct error *error)
{
    size_t offset = lines_start(text, size);
    bool has_header = false;
    size_t line = 1;
    for (; offset < size; line++) {
        const char *newline = memchr(text + offset, '\n', size - offset);
        size_t length = newline ? (size_t)(newline - text) - offset : size - offset;
        if (memchr(text + offset, '\0', length))
            return FAIL(error, ERROR_CORRUPT, "%s:%zu: found a NUL byte; expected text", name, line);
        AUTO_FREE char *copy = xstrndup(text + offset, length);
        offset += length + 1;
        copy[strcspn(copy, "#")] = '\0';
        char *rest = copy;
        const char *first = take_word(&rest);
        if (!*first)
            continue;
        if (!(has_header ? parse_statement(scenario, first, rest, line, error) : parse_header(first, rest, error)))
            return FAIL_WITHIN(error, "%s:%zu", name, line);
        has_header = true;
    }
    return has_header || FAIL(error, ERROR_USAGE, "%s:%zu: the file ends here; expected '" MAGIC " %d'", name, line,
                              SCENARIO_FILE_VERSION);
}

bool scenario_read(struct scenario *scenario, const char *path, struct error *error)
{
    AUTO_STRBUF struct strbuf text = {0};
    return file_read(path, SCENARIO_FILE_LIMIT, &text, error) &&
           scenario_parse(scenario, path, strbuf_text(&text), text.length, error);
}

static void format_fault(const struct fault *fault, struct strbuf *text)
{
    strbuf_add(text, "fault ");
    fault_kind_format(fault->kind, text);
    if (fault->start > 0)
        strbuf_printf(text, " at %.15g", fault->start);
    if (isfinite(fault->duration))
        strbuf_printf(text, " for %.15g", fault->duration);
    if (fault->times > 1)
        strbuf_printf(text, " every %.15g", fault->period);
    if (fault->times > 1 || fault->kind == FAULT_FLAP)
        strbuf_printf(text, " times %u", fault->times);
    strbuf_add_char(text, '\n');
}

void scenario_format(const struct scenario *scenario, struct strbuf *text)
{
    strbuf_printf(text, MAGIC " %d\n", SCENARIO_FILE_VERSION);
    if (*scenario->title)
        strbuf_printf(text, "title %s\n", scenario->title);
    for (enum setting setting = 0; setting < SETTING_COUNT; setting++) {
        const struct setting_value *value = &scenario->settings[setting];
        if (!value->known)
            continue;
        strbuf_printf(text, "%s%s ", value->source ? "# " : "", setting_types[setting].name);
        setting_format(setting, value->value, text);
        strbuf_add_char(text, '\n');
    }
    for (size_t i = 0; i < scenario->fault_count; i++)
        format_fault(&scenario->faults[i], text);
}
