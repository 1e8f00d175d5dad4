#include "kdump/walkers/provider.h"

#include "base/text.h"

const struct provider *provider_find(const char *driver)
{
    static const struct provider *const providers[] = {&rxe_provider, &mlx5_provider, &mlx4_provider, &cxgb4_provider};
    for (size_t i = 0; i < ARRAY_SIZE(providers); i++)
        if (text_equal(providers[i]->driver, driver))
            return providers[i];
    return NULL;
}

struct opt_int ring_distance(struct opt_int head, struct opt_int tail, struct opt_int mask)
{
    if (!head.known || !tail.known || !mask.known)
        return (struct opt_int){0};
    return some_int((int64_t)(((uint64_t)head.value - (uint64_t)tail.value) & (uint64_t)mask.value));
}
