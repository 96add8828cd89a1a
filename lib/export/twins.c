#include "export/twins.h"

#include <stdlib.h>

#include "base/array.h"

void srg_twins_add(struct srg_twins *twins, uint64_t identity)
{
    if (srg_grow(&twins->identities, &twins->room, twins->count + 1, sizeof identity))
        twins->identities[twins->count++] = identity;
    else
        twins->failed = true;
}

static int compare(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

bool srg_twins_find(struct srg_twins *twins)
{
    uint64_t *all = twins->identities;
    size_t count = twins->count;

    if (count > 0)
        qsort(all, count, sizeof *all, compare);
    twins->count = 0;
    for (size_t i = 0; i < count; i++)
        if ((i + 1 < count && all[i + 1] == all[i]) ||
            (twins->count > 0 && all[twins->count - 1] == all[i]))
            all[twins->count++] = all[i];
    return !twins->failed;
}

static size_t count_twins_below(const struct srg_twins *twins, __uint128_t bound)
{
    size_t low = 0, high = twins->count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (twins->identities[middle] < bound)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

size_t srg_twins_count(const struct srg_twins *twins, uint64_t identity)
{
    return count_twins_below(twins, (__uint128_t)identity + 1) - count_twins_below(twins, identity);
}

void srg_put_twin_mark(struct srg_output *out, const char *opening, uint64_t hash)
{
    srg_put(out, opening);
    out->next = srg_format_padded(srg_output_reserve(out, SRG_NUMBER_MAX), hash, 10);
}
