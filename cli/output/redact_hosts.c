#include "cli/output/redact_hosts.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"
#include "decoders/log/rule.h"

#define DIGITS "0123456789"

enum { LONGEST_WORD = 255, PREFIX_WORDS = 3 };

/* What stands before and after a name. # is a decimal number, % a hex one, ^ the line's start, a blank any blanks. */
struct surroundings {
    const char *before;
    const char *after;
};

static const struct surroundings sure_places[] = {
    {"", " kernel:"},
    {"", ":#:# ["}, /* NCCL */
    {"[", ":#:"},   /* UCX */
    {"[", ":# :"},
    {"^[", ":#]"}, /* Open MPI */
    {"] [", ":#]"},
    {" from ", " to: "},
    {" to: ", " error"},
    {" on node ", " exited"},
    {"[", ":mpi_rank_"}, /* MVAPICH */
    {"[#:", "]"},        /* Intel MPI */
    {"running at ", ""},
    {"^", ":%: d"}, /* DAPL */
    {"", ":UCM:"},
    {"", ":SCM:"},
    {"", ":CMA:"},
    {"", ":rank#"},      /* PSM3 */
    {"[WARN ", " # # "}, /* UCCL */
    {"[ERROR ", " # # "},
    {"[INFO ", " # # "},
    {"[FATAL ", " # # "},
    {" on ", " CANCELLED"}, /* Slurm */
    {"srun: error: ", ": task"},
    {"#.#.#.# (", ")"}, /* beside its address */
    {"", " (#.#.#.#"},
    {"", "[#.#.#.#"},
    {" peer ", "<#>"},
    {"nfs: server ", ""},
    {"\\\\", ""},
    {"", " HCA-#"}, /* a node's description */
    {"(", " mlx#_#)"},
    {"\"", " mlx#_#\""},
    {"tcp://", ""},
    {"root@", ""},
    {"host: ", ""},
    {"hostname: ", ""},
    {"host id: ", ""}, /* EFA */
    {"host=", ""},
    {"hostname=", ""},
    {"node=", ""},
};

/* Sentences have these too, so only a numbered word is sure to be a name. */
static const struct surroundings likely_places[] = {
    {"host ", ""}, {"node ", ""},  {"node: ", ""}, {"server ", ""}, {"client ", ""}, {"peer ", ""},
    {"peer=", ""}, {" from ", ""}, {" to ", ""},   {" on ", ""},    {"@", ""},       {"", ":/"},
};

static bool is_in_run(char mark, char character)
{
    return mark == '#' ? isdigit((unsigned char)character)
                       : (mark == '%' ? isxdigit((unsigned char)character) : mark == ' ' && character == ' ');
}

/* Matches away from a word: forwards from `at` if `step` is 1, backwards if it is -1. */
static bool matches(const char *pattern, const char *line, ptrdiff_t at, int step)
{
    ptrdiff_t length = (ptrdiff_t)strlen(pattern);
    for (ptrdiff_t i = step > 0 ? 0 : length - 1; i >= 0 && i < length; i += step) {
        if (at < 0)
            return pattern[i] == '^';
        if (is_in_run(pattern[i], line[at]))
            while (at >= 0 && is_in_run(pattern[i], line[at]))
                at += step;
        else if (!strchr("#%^", pattern[i]) && tolower((unsigned char)pattern[i]) == tolower((unsigned char)line[at]))
            at += step;
        else
            return false;
    }
    return true;
}

static bool stands_in(const struct surroundings *places, size_t count, const char *line, size_t start, size_t end)
{
    FOR_EACH (place, places, count)
        if (matches(place->before, line, (ptrdiff_t)start - 1, -1) && matches(place->after, line, (ptrdiff_t)end, 1))
            return true;
    return false;
}

static bool is_word_character(char character)
{
    return isalnum((unsigned char)character) || character == '-' || character == '_' || character == '.';
}

/* Finds the next word that starts with a letter, at or after `*end`, and copies it in lower case. */
static bool next_word(const char *line, size_t *start, size_t *end, char word[LONGEST_WORD + 1])
{
    for (size_t at = *end; line[at];) {
        if (!isalnum((unsigned char)line[at]) && line[at] != '_') {
            at++;
            continue;
        }
        for (*start = at; is_word_character(line[at]);)
            at++;
        for (*end = at; strchr(".-", line[*end - 1]);)
            --*end;
        if (!isalpha((unsigned char)line[*start]) || *end - *start > LONGEST_WORD)
            continue;
        for (size_t i = *start; i < *end; i++)
            word[i - *start] = (char)tolower((unsigned char)line[i]);
        word[*end - *start] = '\0';
        return true;
    }
    return false;
}

static void add_words(struct map *vocabulary, const char *text, bool numbered_too)
{
    char word[LONGEST_WORD + 1];
    for (size_t start, end = 0; text && next_word(text, &start, &end, word);)
        if (numbered_too || !strpbrk(word, DIGITS))
            *map_slot(vocabulary, word) = vocabulary;
}

static void fill_vocabulary(struct map *vocabulary)
{
    for (const struct log_rule_set *const *set = all_rule_sets; *set; set++) {
        FOR_EACH (rule, (*set)->rules, (*set)->rule_count) {
            add_words(vocabulary, rule->template, true);
            add_words(vocabulary, rule->meaning, true);
            add_words(vocabulary, rule->sample, false); /* its numbered words include made-up hosts */
        }
    }
}

void host_finder_deinit(struct host_finder *finder)
{
    map_deinit(&finder->vocabulary);
}

bool word_is_technical(const char *word)
{
    static const char stems[] = "mlx nvme eth ib ibp ibs en eno ens enp em p bond team vlan veth br rxe siw hfi qib "
                                "irdma iwp rocep roceo roces rdmap qedr cxgb mthca hns ocrdma uverbs umad o ko tcp "
                                "host port- rport- session connection ctrl cpu gpu rank dm- md sd loop ipv u v x rc el "
                                "fc gen python connectx- ofa-v i init rtr";
    AUTO_FREE char *stem = xstrndup(word, strcspn(word, DIGITS));
    for (char *letter = stem; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    return strpbrk(word, DIGITS) && text_in_words(stem, stems);
}

static bool could_be_name(const struct host_finder *finder, const char *word)
{
    const char *suffix = strrchr(word, '.');
    return strlen(word) > 1 && !strchr(word, '_') && !map_get(&finder->vocabulary, word) &&
           !text_starts(word, "nqn.") && !text_starts(word, "iqn.") &&
           !(suffix && text_in_words(suffix + 1, "c h cc cu cpp hpp py rs go so ko fw log conf service"));
}

static bool has_domain(const char *word)
{
    const char *suffix = strrchr(word, '.');
    return suffix && suffix != strchr(word, '.') &&
           text_in_words(suffix + 1, "com net edu gov mil local localdomain internal cluster lan corp");
}

static void read_line(const struct host_finder *finder, const char *line, struct host_sink sink)
{
    /* The first names whoever built the kernel, and the second only modules. */
    const char *stop = text_or(strstr(line, "Linux version "), strstr(line, "Modules linked in:"));
    /* Unless root did, which is on one of the site's own hosts. */
    if (stop && strstr(stop, " (root@"))
        stop = strchr(strstr(stop, " (root@"), ')');
    char word[LONGEST_WORD + 1];
    size_t count = 0;
    for (size_t start, end = 0; next_word(line, &start, &end, word) && (!stop || line + start < stop); count++) {
        if (!could_be_name(finder, word) || matches("https://", line, (ptrdiff_t)start - 1, -1))
            continue;
        bool sure = has_domain(word) || stands_in(sure_places, ARRAY_SIZE(sure_places), line, start, end);
        bool is_hex = !word[strspn(word, DIGITS "abcdef")];
        /* A program's tag ends in "[PID]", a stack frame in "+0x", and a key in "=". */
        if (!sure && (is_hex || word_is_technical(word) || (line[end] && strchr("[+=(", line[end]))))
            continue;
        if (!sure && start && strchr("/<", line[start - 1]) && !isdigit((unsigned char)line[end - 1]) &&
            (count >= PREFIX_WORDS || text_in_words(word, "stdout stderr")))
            continue; /* part of a path within the message, or mpirun's tag */
        bool numbered = isdigit((unsigned char)line[end - 1]);
        bool lower_case = strncmp(word, line + start, end - start) == 0;
        bool labelled = stands_in(likely_places, ARRAY_SIZE(likely_places), line, start, end);
        if (sure || (labelled && numbered && lower_case))
            sink.accept(sink.context, word, true);
        else if (numbered || (lower_case && (labelled || count < PREFIX_WORDS)))
            sink.accept(sink.context, word, false);
    }
}

void host_finder_read(struct host_finder *finder, const char *lines, struct host_sink sink)
{
    if (!finder->vocabulary.entries.count)
        fill_vocabulary(&finder->vocabulary);
    while (*lines) {
        size_t length = strcspn(lines, "\n");
        AUTO_FREE char *line = xstrndup(lines, length);
        read_line(finder, line, sink);
        lines += length + (lines[length] == '\n');
    }
}
