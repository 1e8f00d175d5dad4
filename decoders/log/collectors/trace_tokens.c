#include "decoders/log/collectors/trace_tokens.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"

#define HEX_DIGITS "0123456789abcdef"

static const struct {
    const char *text;
    enum trace_token_kind kind;
} landmarks[] = {
    {"RIP:", TOKEN_PROGRAM_COUNTER}, /* x86, and "exception RIP:" of crash(8) */
    {"IP:", TOKEN_PROGRAM_COUNTER},  /* x86 up to Linux 4.15 */
    {"EIP:", TOKEN_PROGRAM_COUNTER},     {"EIP is at", TOKEN_PROGRAM_COUNTER}, {"RIP ", TOKEN_SUMMARY},
    {"pc :", TOKEN_PROGRAM_COUNTER},                                       /* arm64 */
    {"PC is at", TOKEN_PROGRAM_COUNTER}, {"epc :", TOKEN_PROGRAM_COUNTER}, /* RISC-V */
    {"NIP ", TOKEN_PROGRAM_COUNTER},                                       /* powerpc */
    {"Krnl PSW", TOKEN_PROGRAM_COUNTER},                                   /* s390 */
    {"lr :", TOKEN_LINK_REGISTER},       {"LR ", TOKEN_LINK_REGISTER},         {"Call Trace", TOKEN_TRACE_START},
    {"Call trace", TOKEN_TRACE_START},   {"end trace ", TOKEN_TRACE_END},
};

static bool in_name(char character)
{
    return isalnum((unsigned char)character) || character == '_';
}

static const char *after_name(const char *text)
{
    while (in_name(*text))
        text++;
    return text;
}

static const char *after_suffixes(const char *text)
{
    while (text[0] == '.' && in_name(text[1]))
        text = after_name(text + 1);
    return text;
}

static void copy_name(char name[SYMBOL_NAME_SIZE], const char *start, const char *end)
{
    snprintf(name, SYMBOL_NAME_SIZE, "%.*s", (int)(end - start), start);
}

/* " (drivers/x/y.c:12)", as scripts/decode_stacktrace.sh puts it in place of the offset. */
static const char *after_source_place(const char *text)
{
    if (!text_starts(text, " ("))
        return NULL;
    size_t length = strcspn(text + 2, ": ()");
    const char *colon = text + 2 + length;
    bool names_source = length > 2 && colon[0] == ':' && colon[-2] == '.' && strchr("chS", colon[-1]);
    return names_source && isdigit((unsigned char)colon[1]) ? colon : NULL;
}

/* What makes a name a symbol; NULL if `text` starts with none of it. */
static const char *after_place(const char *text)
{
    enum { ADDRESS_DIGITS = 16 };

    if (text_starts(text, "+0x")) {
        text += 3 + strspn(text + 3, HEX_DIGITS);
        if (text_starts(text, "/0x"))
            return text + 3 + strspn(text + 3, HEX_DIGITS);
        /* crash(8) and drgn leave the size out. A library's "(name+0x1f) [0x7f...]" is no kernel frame. */
        return *text == ']' || (text_starts(text, " [") && isalpha((unsigned char)text[2])) ? text : NULL;
    }
    if (text[0] == '+') { /* "{name+12}" of x86-64 before Linux 2.6.18, "[exception RIP: name+12]" of crash(8) */
        text += 1 + strspn(text + 1, "0123456789");
        return *text == '}' || *text == ']' ? text : NULL;
    }
    if (text_starts(text, " at ffff") && strspn(text + 4, HEX_DIGITS) == ADDRESS_DIGITS) /* crash(8)'s bt */
        return text + 4 + ADDRESS_DIGITS;
    return after_source_place(text);
}

/* " [name]" or " [name build-id]", but not the next frame's address on a joined line. */
static void read_module_after(const char *text, struct trace_token *token)
{
    enum { SHORTEST_ADDRESS = 8 };

    if (!text_starts(text, " [") || !isalpha((unsigned char)text[2]))
        return;
    const char *end = after_name(text + 2);
    if (strspn(text + 2, HEX_DIGITS) < SHORTEST_ADDRESS && (*end == ']' || *end == ' '))
        copy_name(token->module, text + 2, end);
}

/* x86-64 printed ":module:function" up to Linux 2.6.26. */
static void read_module_before(const char *text, const char *name, struct trace_token *token)
{
    if (name == text || name[-1] != ':')
        return;
    const char *start = name - 1;
    while (start > text && in_name(start[-1]))
        start--;
    if (start > text && start[-1] == ':' && isalpha((unsigned char)*start))
        copy_name(token->module, start, name - 1);
}

static const char *read_symbol(const char *text, const char *name, struct trace_token *token)
{
    const char *name_end = after_name(name);
    const char *end = isdigit((unsigned char)*name) ? NULL : after_place(after_suffixes(name_end));

    if (!end)
        return NULL;
    *token = (struct trace_token){.kind = TOKEN_SYMBOL, .unreliable = name - text >= 2 && name[-2] == '?'};
    copy_name(token->function, name, name_end);
    read_module_before(text, name, token);
    read_module_after(end, token);
    return end;
}

bool trace_token_next(const char *text, const char **position, struct trace_token *token)
{
    for (const char *at = *position; *at;) {
        if (!in_name(*at)) {
            at++;
            continue;
        }
        for (size_t i = 0; i < ARRAY_SIZE(landmarks); i++) {
            if (*at == landmarks[i].text[0] && text_starts(at, landmarks[i].text)) {
                token->kind = landmarks[i].kind;
                *position = at + strlen(landmarks[i].text);
                return true;
            }
        }
        const char *end = read_symbol(text, at, token);
        if (end) {
            *position = end;
            return true;
        }
        at = after_suffixes(after_name(at));
    }
    return false;
}
