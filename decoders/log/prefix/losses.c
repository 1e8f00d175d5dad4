#include "decoders/log/prefix/losses.h"

/* JSON, one of its members, or YAML's. */
static bool is_structured(const char *text)
{
    if (*text == '"')
        return skip_prefix(skip_name(text + 1), "\":");
    return skip_prefix(text, "{\"") || skip_prefix(text, "[\"") || skip_prefix(text, "[[\"") ||
           skip_prefix(text, "message: '") || skip_prefix(text, "message: \"");
}

static bool is_table_row(const struct log_prefix *prefix)
{
    const char *after = prefix->bare_stamp ? skip_blanks(prefix->bare_stamp_end) : "";
    return *after == ',' || *after == ';' || (*after == '|' && strchr(after + 1, '|'));
}

/* NULL if nothing is lost. */
static const char *describe(struct losses *losses, const struct log_prefix *prefix, uint64_t title)
{
    const struct event *origin = &prefix->origin;
    if (prefix->unreadable_date && !origin->time.known && !origin->uptime.known)
        return "this way of writing dates is unknown or ambiguous, so the lines have no time; export the log with ISO "
               "dates, as by \"journalctl -o short-iso\"";
    if (origin->host)
        return NULL;
    if (is_table_row(prefix))
        return "this table has no header that names its message, so all its rows count as one host's; put a line such "
               "as \"time,host,message\" on top";
    if (is_structured(prefix->start))
        return "this layout of fields is unknown, so it is read as text and hosts, times and order may be lost; export "
               "the log as plain lines or CSV";
    if (!prefix->from_kernel)
        return NULL;
    uint64_t before = losses->title;
    losses->title = title;
    if (before && before != title)
        return "kernel lines under several titles or file names count as one host's, as none names its host; if they "
               "are from several, give each host a file, or put \"HOST: \" before each line";
    return NULL;
}

void losses_check(struct losses *losses, const struct log_prefix *prefix, uint64_t title,
                  struct file_warnings *warnings)
{
    const char *loss = losses->warned ? NULL : describe(losses, prefix, title);
    if (loss)
        file_warn(warnings, prefix->origin.line.value, loss);
    losses->warned |= loss != NULL;
}
