/* An entry of a structured log: a message, and fields that say where and when it was written. */
#pragma once

#include "decoders/log/prefix/prefix.h"

enum entry_field {
    ENTRY_MESSAGE,
    ENTRY_HOST,
    ENTRY_BOOT_ID,
    ENTRY_TIME,
    ENTRY_UPTIME, /* in microseconds */
    ENTRY_PROCESS,
    ENTRY_PID,
    ENTRY_FIELD_COUNT
};

/* A name that some format has for a field. */
struct entry_key {
    char name[32];
    enum entry_field field;
    bool loose; /* in any case, and no proof that the record is a log's */
};

/* A zeroed one is empty. */
struct log_entry {
    struct strbuf values[ENTRY_FIELD_COUNT];
    const struct entry_key *keys[ENTRY_FIELD_COUNT]; /* that set them */
};

void entry_deinit(struct log_entry *entry);
void entry_clear(struct log_entry *entry);

/* NULL for a field that we have no use for. */
const struct entry_key *entry_find_key(const char *name, size_t length);
/* Of two keys for one field the more exact wins. `key` may be NULL. */
void entry_set(struct log_entry *entry, const struct entry_key *key, const char *value, size_t length);

/* Appends all but the message. */
void entry_pack_fields(const struct log_entry *entry, struct strbuf *packed);
/* Sets the prefix's host, boot, times and process, with the strings of the packed fields. */
void entry_describe(const char *packed, struct log_prefix *prefix);
