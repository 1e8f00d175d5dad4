/* Prefixes made of key=value: Loki's labels, and logfmt. */
#include "base/text.h"
#include "decoders/log/prefix/readers.h"

enum { MOST_PAIRS = 64 };

struct pair {
    const char *key;
    const char *value; /* without its quotes */
    const char *value_end;
};

/* Returns where the pair ends, or NULL. */
static const char *read_pair(const char *text, struct pair *pair)
{
    const char *value = skip_prefix(skip_name(text), "=");
    if (!value)
        return NULL;
    bool quoted = *value == '"';
    const char *end = quoted ? ++value : skip_word(value);
    while (quoted && *end && *end != '"')
        end += 1 + (end[0] == '\\' && end[1]);
    *pair = (struct pair){text, value, end};
    return end + (*end == '"');
}

static bool names_host(const struct pair *pair)
{
    return pair->value < pair->value_end && (skip_prefix(pair->key, "host=") || skip_prefix(pair->key, "hostname=") ||
                                             skip_prefix(pair->key, "node_name=") || skip_prefix(pair->key, "node="));
}

static void set_host(struct prefix_reader *reader, const struct pair *host)
{
    if (host->key)
        prefix_set_host(reader->prefix, scratch_copy(reader->scratch, host->value, host->value_end));
}

const char *labels_prefix_read(struct prefix_reader *reader, const char *text)
{
    struct pair host = {0};
    const char *at = text + 1;
    while (*at != '}') {
        struct pair pair;
        at = read_pair(at, &pair);
        if (!at || pair.value[-1] != '"')
            return NULL;
        if (names_host(&pair))
            host = pair;
        at = skip_blanks(at + (*at == ','));
    }
    set_host(reader, &host);
    return at + 1;
}

const char *logfmt_prefix_read(struct prefix_reader *reader, const char *text)
{
    struct pair host = {0};
    struct timestamp stamp = {0};
    const char *message = NULL;
    struct pair pair;
    const char *at = text;
    for (int count = 0; count < MOST_PAIRS && (at = read_pair(skip_blanks(at), &pair)); count++) {
        if (skip_prefix(pair.key, "msg=") || skip_prefix(pair.key, "message="))
            message = pair.value;
        else if (skip_prefix(pair.key, "time=") || skip_prefix(pair.key, "ts=") || skip_prefix(pair.key, "timestamp="))
            timestamp_read(pair.value, &stamp);
        /* After the message, a program lists what it speaks of, which may be another host. */
        else if (!message && names_host(&pair))
            host = pair;
    }
    if (!message || !stamp.time.known)
        return NULL;
    reader->prefix->origin.time = stamp.time;
    reader->prefix->yearless.month = 0;
    set_host(reader, &host);
    reader->visible = text;
    return message;
}
