/* The names that log rotation gives: messages.2.gz, messages-20240101, job.log.1. */
#pragma once

#include <stddef.h>

/* How much of `path` is the same for all rotations of its log. */
size_t rotation_base_length(const char *path);
/* Orders paths by name, and the rotations of one log oldest first. */
int rotation_compare(const char *a, const char *b);
