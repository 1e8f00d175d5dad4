#include "decoders/log/prefix/headings.h"

#include "base/text.h"
#include "decoders/log/prefix/device.h"
#include "decoders/log/prefix/readers.h"

enum { LONGEST_NAME = 255, MOST_LINES_ABOVE = 10 };

static struct heading named(enum heading_kind kind, const char *name, const char *end, const char *rest)
{
    if (end == name || end - name > LONGEST_NAME)
        return (struct heading){HEADING_NONE};
    return (struct heading){kind, name, (int)(end - name), rest};
}

/* "node01 | CHANGED | rc=0 >>", "node01 | SUCCESS => {", and a playbook's "ok: [node01] => {" */
static struct heading read_ansible(const char *text)
{
    const char *end = skip_name(text);
    const char *outcome = skip_prefix(end, " | ");
    if (outcome && is_upper(*outcome) &&
        (skip_prefix(skip_word(outcome), " | rc=") || skip_prefix(skip_word(outcome), " => {")))
        return named(HEADING_HOST, text, end, "");
    const char *name =
        text_or(skip_prefix(text, "ok: ["), text_or(skip_prefix(text, "changed: ["), skip_prefix(text, "fatal: [")));
    const char *rest = name ? skip_prefix(skip_name(name), "]") : NULL;
    return rest && strstr(rest, " => ") ? named(HEADING_HOST, name, rest - 1, rest) : (struct heading){HEADING_NONE};
}

/* "[1] 09:20:13 [SUCCESS] node01" */
static struct heading read_pssh(const char *text)
{
    const char *clock = *text == '[' ? skip_prefix(skip_digits(text + 1), "] ") : NULL;
    const char *outcome = clock ? clock + strspn(clock, "0123456789:") : NULL;
    const char *name = text_or(skip_prefix(outcome, " [SUCCESS] "), skip_prefix(outcome, " [FAILURE] "));
    if (!name)
        return (struct heading){HEADING_NONE};
    if (*skip_name(name) == '@')
        name = skip_name(name) + 1;
    return named(HEADING_HOST, name, skip_name(name), "");
}

/* "[root@node01 ~]# COMMAND" and "user@node01:~$ COMMAND" */
static struct heading read_prompt(const char *text)
{
    bool bracketed = *text == '[';
    const char *name = skip_prefix(skip_name(text + bracketed), "@");
    const char *end = name ? skip_name(name) : "";
    const char *sign = *end == (bracketed ? ' ' : ':') ? skip_word(end + 1) - 1 : "";
    if ((*sign != '#' && *sign != '$') || (bracketed && sign[-1] != ']'))
        return (struct heading){HEADING_NONE};
    return named(HEADING_PROMPT, name, end, sign + 1);
}

static const char *skip_ornaments(const char *text)
{
    while (*text && !is_alnum(*text) && strchr(" =-#*:<>", *text))
        text++;
    return text;
}

static bool may_be_host(const char *name, const char *end)
{
    return is_letter(*name) && name + strcspn(name, "0123456789") < end && skip_hex(name) < end &&
           !memchr(name, '_', (size_t)(end - name)) && !device_prefix_is_name(name, end);
}

/* tail's "==> FILE <==", grep's "FILE:" before a kernel's stamp, Salt's "node01:", and a script's "--- node01 ---" */
static struct heading read_title(const char *text)
{
    const char *name = skip_ornaments(text);
    const char *end = name;
    while (is_name_char(*end) || *end == '/')
        end++;
    const char *after_number = *end == ':' ? text_or(skip_prefix(skip_digits(end + 1), ":"), end + 1) : "";
    if (name == text && skip_digits(name) < end && logger_stamp_is_at(after_number))
        return named(HEADING_TITLE, name, end, after_number);
    if (*skip_ornaments(end) || !(may_be_host(name, end) || skip_prefix(text, "==> ")))
        return (struct heading){HEADING_NONE};
    return named(HEADING_TITLE, name, end, "");
}

struct heading heading_read(const char *text)
{
    static struct heading (*const readers[])(const char *) = {read_ansible, read_pssh, read_prompt, read_title};
    struct heading heading = {HEADING_NONE};
    text = skip_blanks(prefix_skip_quoting(text));
    for (size_t i = 0; i < ARRAY_SIZE(readers) && heading.kind == HEADING_NONE; i++)
        heading = readers[i](text);
    return heading;
}

bool heading_is_dashes(const char *text)
{
    size_t dashes = *text == '-' ? strspn(text, "-") : 0;
    return (dashes == 15 || dashes == 16) && !text[dashes];
}

void heading_survey_add(struct heading_survey *survey, const char *text)
{
    struct heading heading = heading_read(text);
    bool found = heading.kind != HEADING_NONE;
    bool heads_stamp = found ? logger_stamp_is_at(heading.rest) : survey->follows_heading && logger_stamp_is_at(text);
    survey->begins_with_heading |= survey->lines++ < MOST_LINES_ABOVE && heads_stamp;
    survey->names_hosts |= heading.kind == HEADING_HOST || (survey->follows_heading && heading_is_dashes(text));
    survey->has_tool_heading |= heading.kind == HEADING_HOST;
    survey->follows_heading = found;
    if (heading.kind == HEADING_PROMPT && strstr(heading.rest, "dmesg")) {
        uint64_t host = map_hash(heading.name, (size_t)heading.length);
        survey->has_dmesg_of_several |= survey->dmesg_host && survey->dmesg_host != host;
        survey->dmesg_host = host;
    }
}

void heading_survey_conclude(const struct heading_survey *survey, bool whole, struct prefix_hints *hints)
{
    hints->prompts_name_hosts = survey->has_dmesg_of_several;
    hints->headings_name_hosts = survey->names_hosts || survey->has_dmesg_of_several;
    hints->headed = whole || survey->has_tool_heading || survey->begins_with_heading || survey->has_dmesg_of_several;
}
