/* State from a host's sysfs and procfs, live or copied. */
#pragma once

#include "model/file_tree.h"
#include "model/state.h"

/*
 * Adds those of `sections` that sysfs holds: devices (always), ports, GIDs, P_Keys and counters.
 * What cannot be read becomes a gap. Returns false, and adds no gap, if /sys/class/infiniband cannot be listed.
 */
bool state_read_sysfs(struct state *state, const struct file_tree *tree, unsigned sections, struct error *error);

/* Adds NVMe-oF, NFS, iSER and SRP connections, with the QPs of those CM IDs that the state already has. */
void state_read_connections(struct state *state, const struct file_tree *tree);

/* For readers of other sources, so that all of them spell these alike. NULL for a value that has no name. */
const char *port_state_name(int64_t state);
const char *port_physical_state_name(int64_t state);
/* Sets gid->gid from 16 bytes, and on Ethernet gid->ip too. */
void gid_set_value(struct state_gid *gid, const uint8_t *bytes, bool ethernet, struct arena *arena);
