/* A state as one JSON file; see rdmadiag-snapshot(5). */
#pragma once

#include "model/state.h"

#define SNAPSHOT_FORMAT "rdmadiag snapshot"
/* The section of the gap that says that the file itself was damaged or cut short. */
#define GAP_FILE "file"
enum { SNAPSHOT_VERSION = 1, SNAPSHOT_SIZE_LIMIT = 1 << 30 };

/* A failed write shows in the stream's error flag. */
void snapshot_write(const struct state *state, FILE *stream, struct text_filter filter);

/* Whether these first bytes, or those of a regular file, could start a snapshot. */
bool snapshot_probe_bytes(const char *bytes, size_t size);
bool snapshot_probe(const char *path);

/*
 * These fail for what is no snapshot, or one of a later version. A damaged record or a missing end
 * becomes a gap whose subject is `name`, and the rest is read.
 */
bool snapshot_parse(const char *name, const char *bytes, size_t size, struct state *state, struct error *error);
bool snapshot_load(const char *path, struct state *state, struct error *error);
