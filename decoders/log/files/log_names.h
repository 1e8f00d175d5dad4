/* Which files of a sosreport, and of /var/log, hold what. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* The pattern of the top folder in an archive of contrib/rdmadiag-collect, which is laid out like a sosreport. */
#define COLLECTED_FOLDER "rdmadiag-*-????????T??????Z"

/* Where the sosreport's own directory ends in `path`, past its slash; 0 if the path alone shows none. */
size_t sosreport_root_length(const char *path);

/* These take a path below that directory. */
bool sosreport_is_log(const char *name);
/* Lower for logs that say more about when a message was written. */
int sosreport_log_rank(const char *name);
bool sosreport_is_host_name(const char *name);

/* The host in a directory name such as sosreport-node01-2024-01-31-abcdefg, or NULL. The caller frees it. */
char *sosreport_host_from_root(const char *root);

/* Whether the file is one of those in which a host keeps the same messages: messages, kern.log, dmesg ... */
bool is_system_log(const char *path);
