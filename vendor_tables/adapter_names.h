/* The many names of one adapter: model, code name, PCI id, driver. */
#pragma once

#include <stdbool.h>

/*
 * Whether some word of `text` ("MT25204 [InfiniHost III Lx]", "0x6274") is one of the space-separated `names`.
 * Case and hyphens do not count, and a PCI id in `names` is also found by its device half.
 */
bool adapter_named(const char *text, const char *names);
/* The family that `text` names as such: "mlx5", "mlx5_core", "mlx5_0". Else NULL. */
const char *adapter_family_named(const char *text);
/* The same, or the family of the model or PCI id in `text`. */
const char *adapter_family(const char *text);
