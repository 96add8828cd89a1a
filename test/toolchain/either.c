/* Reaches the library in each way there is. Prints "1 2 3 4" with it, and zeros without. */
#include <statreg/statreg.h>

static int (*volatile add)(statreg_registry *, const char *, int64_t) = statreg_add;

static int figure(const statreg_snapshot *snapshot, const char *key)
{
    int64_t value = 0;
    statreg_snapshot_get(snapshot, key, &value);
    return (int)value;
}

int main(void)
{
    const struct statreg_options round = {STATREG_ROUND_BOUNDS};
    const char *names[] = {"code"}, *values[] = {"ok"};
    statreg_registry *registry = statreg_global();
    statreg_snapshot *snapshot = statreg_snapshot_new();
    statreg_family *family = statreg_family_new(registry, STATREG_COUNTER, "in", names, 1, NULL);
    statreg_counter counter;
    statreg_histogram histogram;

    if (statreg_counter_open(&counter, registry, "inlined", NULL) ||
        statreg_histogram_open(&histogram, registry, "round", &round))
        return 1;
    add(registry, "address", 1);
    statreg_counter_add(&counter, 2);
    statreg_counter_add(statreg_counter_in(family, values), 3);
    statreg_histogram_record(&histogram, 4);
    statreg_publish(registry, snapshot, 0);
    printf("%d %d %d %d", figure(snapshot, "address"), figure(snapshot, "inlined"),
           figure(snapshot, "in{code=\"ok\"}"), figure(snapshot, "round/sum"));
    statreg_snapshot_free(snapshot);
    return 0;
}
