/* Splits a kernel report's text into its symbols and landmarks, whatever the architecture and however lines broke. */
#pragma once

#include <stdbool.h>

enum { SYMBOL_NAME_SIZE = 128 };

enum trace_token_kind {
    TOKEN_SYMBOL,
    TOKEN_PROGRAM_COUNTER, /* the next symbol is where the CPU was */
    TOKEN_SUMMARY,         /* the same, in the line with which old x86 kernels end an oops */
    TOKEN_LINK_REGISTER,
    TOKEN_TRACE_START,
    TOKEN_TRACE_END,
};

struct trace_token {
    enum trace_token_kind kind;
    char function[SYMBOL_NAME_SIZE]; /* without the compiler's suffixes, such as ".isra.0" */
    char module[SYMBOL_NAME_SIZE];   /* empty for the kernel itself */
    bool unreliable;                 /* marked "?": an address that merely lay on the stack */
};

/* Finds the next token of `text` from `*position`, and moves that past it. False at the end. */
bool trace_token_next(const char *text, const char **position, struct trace_token *token);
