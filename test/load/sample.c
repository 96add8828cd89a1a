/* Writes a JSON snapshot of every variety of stat, with the same samples on any machine. */
#include <err.h>

#include "any_stat.h"

enum {
    SAMPLES = 3000 /* enough to fill a packed word */
};

int main(void)
{
    statreg_registry *registry = statreg_registry_new();
    statreg_snapshot *snapshot = statreg_snapshot_new();
    for (size_t i = 0; i < VARIETIES; i++) {
        struct any_stat stat;
        if (any_open(&stat, registry, varieties[i].name, &varieties[i]))
            errx(1, "%s", statreg_last_error());
        for (uint64_t turn = 1; turn <= SAMPLES; turn++)
            any_record(&stat, (int64_t)(turn * UINT64_C(0x9e3779b97f4a7c15) >> (turn % 50 + 14)),
                       turn % (DETAILS + 1));
    }
    if (statreg_publish(registry, snapshot, 0) ||
        statreg_snapshot_write(snapshot, STATREG_JSON, stdout))
        errx(1, "%s", statreg_last_error());
    statreg_snapshot_free(snapshot);
    statreg_registry_free(registry);
    return 0;
}
