/* The slow paths of STAT_DURATION: a unit other than nanoseconds, and a clock that stepped back. */
#include "registry/duration.h"

#include <string.h>

#include "base/float_flags.h"
#include "registry/family.h"
#include "snapshot/decimals.h"

/* It is the key's unit that counts: the first creator's options stay. */
static uint64_t ns_in_unit(const struct statreg_handle *handle)
{
    static const struct {
        const char *name;
        uint64_t ns;
    } times[] = {
        {"us", 1000},
        {"µs", 1000},
        {"μs", 1000},
        {"usec", 1000},
        {"microseconds", 1000},
        {"ms", 1000000},
        {"msec", 1000000},
        {"milliseconds", 1000000},
        {"s", 1000000000},
        {"sec", 1000000000},
        {"seconds", 1000000000},
        {"minutes", 60000000000},
        {"hours", 3600000000000},
    };
    const char *unit = handle->entry_ ? srg_entry_options(handle->entry_)->unit : NULL;
    for (size_t i = 0; unit && i < sizeof times / sizeof *times; i++)
        if (*unit == *times[i].name && strcmp(unit, times[i].name) == 0)
            return times[i].ns;
    return 1;
}

struct srg_time_unit srg_time_unit_of(const struct statreg_handle *handle)
{
    uint64_t ns = ns_in_unit(handle);
    uint64_t decimals = handle->entry_ ? srg_entry_options(handle->entry_)->decimals : 0;
    for (; decimals && ns % 10 == 0; decimals--)
        ns /= 10;
    return (struct srg_time_unit){ns, (uint64_t)srg_power_of_ten(decimals), .remainders = ns / 2};
}

bool srg_time_units_new(const struct statreg_handle *handles, size_t count,
                        struct srg_time_unit **units)
{
    bool needed = false;
    for (size_t i = 0; i < count && !needed; i++)
        needed = srg_time_unit_of(&handles[i]).ns > 1 || srg_time_unit_of(&handles[i]).steps > 1;
    *units = needed ? malloc(count * sizeof **units) : NULL;
    for (size_t i = 0; *units && i < count; i++)
        (*units)[i] = srg_time_unit_of(&handles[i]);
    return *units || !needed;
}

/* What one duration loses to rounding goes to a later one, so their sum is the nearest there is. */
static uint64_t divide_and_carry(uint64_t ns, struct srg_time_unit *unit)
{
    uint64_t before = __atomic_fetch_add(&unit->remainders, ns % unit->ns, __ATOMIC_RELAXED);
    return (ns + before % unit->ns) / unit->ns;
}

static int64_t real_bits_in(volatile int64_t ns, const struct srg_time_unit *unit)
{
    SRG_KEEP_FLOAT_FLAGS;
    volatile double real = (double)ns / (double)unit->ns;
    return statreg_real_bits_(real);
}

static int64_t word_in(struct srg_time_unit *unit, const struct statreg_entry *entry, int64_t ns,
                       bool carries)
{
    enum statreg_kind kind = srg_entry_kind(entry);
    if (kind == STATREG_REAL_GAUGE)
        return real_bits_in(ns, unit);
    if (unit->steps > 1) {
        __uint128_t steps = ((__uint128_t)ns * unit->steps + unit->ns / 2) / unit->ns;
        if (steps <= INT64_MAX)
            return (int64_t)steps;
        srg_drop(srg_entry_registry(entry), SRG_DROP_OUT_OF_RANGE, 1);
        return -1;
    }
    if (unit->ns == 1)
        return ns;
    if (carries && (kind == STATREG_COUNTER || kind == STATREG_AVG))
        return (int64_t)divide_and_carry((uint64_t)ns, unit);

    uint64_t nearest = ((uint64_t)ns + unit->ns / 2) / unit->ns;
    if (ns && !nearest)
        srg_drop(srg_entry_registry(entry), SRG_DROP_SHORT_DURATION, 1);
    return (int64_t)nearest;
}

int64_t statreg_duration_in_unit_(const struct statreg_group_ *group,
                                  const struct statreg_handle *handle, int64_t ns)
{
    const struct srg_instance *instance = handle->entry_ ? srg_instance_of(group) : NULL;
    return instance ? word_in(&instance->units[handle - srg_group_handles(group)], handle->entry_,
                              ns, true)
                    : 0;
}

int64_t statreg_duration_in_member_(struct statreg_usage_ *usage,
                                    const struct statreg_handle *handle, int64_t ns)
{
    return word_in(&usage->unit, handle->entry_, ns, true);
}

bool srg_duration_word(const struct statreg_handle *handle, int64_t ns, int64_t *word)
{
    const struct statreg_entry *entry = handle->entry_;
    struct srg_time_unit unit = srg_time_unit_of(handle);
    if (ns == INT64_MIN) {
        srg_drop(srg_entry_registry(entry), SRG_DROP_OUT_OF_RANGE, 1);
        return false;
    }
    if (srg_entry_kind(entry) == STATREG_REAL_GAUGE) {
        *word = real_bits_in(ns, &unit);
        return true;
    }
    int64_t magnitude = word_in(&unit, entry, ns < 0 ? -ns : ns, false);
    *word = ns < 0 ? -magnitude : magnitude;
    return magnitude >= 0;
}

int64_t statreg_duration_again_(const struct statreg_handle *handle, uint64_t start)
{
    const struct statreg_entry *entry = handle->entry_;
    uint64_t now = statreg_now_slowly_();
    return entry ? (int64_t)srg_between(srg_entry_registry(entry), start, now) : 0;
}
