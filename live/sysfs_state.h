/* State from a host's sysfs and procfs, live or copied. */
#pragma once

#include "base/tree.h"
#include "model/state.h"

/*
 * Adds those of `sections` that sysfs holds: devices (always), ports, GIDs, P_Keys and counters.
 * What cannot be read becomes a gap. Returns false, and adds no gap, if /sys/class/infiniband cannot be listed.
 */
bool sysfs_read_state(const struct tree *tree, unsigned sections, struct state *state, struct error *error);

/* Adds NVMe-oF, NFS, iSER and SRP connections, with the QPs of those CM IDs that the state already has. */
void sysfs_read_connections(const struct tree *tree, struct state *state);
