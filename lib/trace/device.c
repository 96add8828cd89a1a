/* Spans timed by a device's clock, placed on ours by the calibration pairs around them. */
#include <stdlib.h>
#include <sys/param.h>

#include "base/error.h"
#include "base/time_units.h"
#include "trace/recorder.h"

struct pair {
    uint64_t ticks, ns;
};

struct statreg_device {
    const char *name;
    uint64_t ticks_per_second;
    size_t count;
    struct pair pairs[STATREG_DEVICE_PAIRS]; /* ascending */
};

statreg_device *statreg_device_new(const char *name, uint64_t ticks_per_second)
{
    if (!ticks_per_second) {
        srg_fail(-EINVAL, "the device's clock has no ticks in a second");
        return NULL;
    }
    if (srg_intern(name, &name) != 0)
        return NULL;
    statreg_device *device = calloc(1, sizeof *device);
    if (!device) {
        srg_no_memory();
        return NULL;
    }
    device->name = name;
    device->ticks_per_second = ticks_per_second;
    return device;
}

void statreg_device_free(statreg_device *device)
{
    free(device);
}

static int check_device(const statreg_device *device)
{
    return device ? 0 : srg_fail(-EFAULT, "the device is NULL");
}

int statreg_device_calibrate(statreg_device *device, uint64_t ticks, uint64_t now_ns)
{
    int error = check_device(device);
    if (error)
        return error;
    struct pair *pairs = device->pairs;
    if (device->count &&
        (ticks <= pairs[device->count - 1].ticks || now_ns <= pairs[device->count - 1].ns))
        return srg_fail(-EINVAL, "a calibration pair must follow the last on both clocks");
    if (device->count == STATREG_DEVICE_PAIRS)
        for (size_t i = 0, kept = --device->count; i < kept; i++)
            pairs[i] = pairs[i + 1];
    pairs[device->count++] = (struct pair){ticks, now_ns};
    return 0;
}

/* Follows the line through `from` that rises by `slope`. False if that leaves our clock's range. */
static bool follow_slope(struct pair from, struct pair slope, uint64_t ticks, uint64_t *ns)
{
    uint64_t distance = MAX(ticks, from.ticks) - MIN(ticks, from.ticks);
    __uint128_t change = ((__uint128_t)distance * slope.ns + slope.ticks / 2) / slope.ticks;
    bool later = ticks >= from.ticks;
    *ns = later ? from.ns + (uint64_t)change : from.ns - (uint64_t)change;
    return change <= (later ? UINT64_MAX - from.ns : from.ns);
}

static bool place(const statreg_device *device, uint64_t ticks, uint64_t *ns)
{
    const struct pair *pairs = device->pairs;
    if (device->count == 1)
        return follow_slope(*pairs, (struct pair){device->ticks_per_second, NS_PER_SECOND}, ticks,
                            ns);
    const struct pair *from = &pairs[device->count - 2];
    while (from > pairs && from->ticks > ticks)
        from--;
    return follow_slope(*from, (struct pair){from[1].ticks - from->ticks, from[1].ns - from->ns},
                        ticks, ns);
}

int statreg_device_span(statreg_device *device, const char *name, uint64_t start_ticks,
                        uint64_t end_ticks)
{
    int error = check_device(device);
    if (error || !srg_tracing(STATREG_EVENT_DEVICE_SPAN))
        return error;
    if (!device->count)
        return srg_fail(-EAGAIN, "the device has no calibration pair yet");
    if (end_ticks < start_ticks)
        return srg_fail(-EINVAL, "the device's span ends before it starts");
    uint64_t start, end;
    if (!place(device, start_ticks, &start) || !place(device, end_ticks, &end))
        return srg_fail(-ERANGE, "the device's span lies outside the range of statreg_now");
    if ((error = srg_intern(name, &name)))
        return error;
    srg_record_event((struct statreg_event){.type = STATREG_EVENT_DEVICE_SPAN,
                                            .time_ns = start,
                                            .duration_ns = end - start,
                                            .name = name,
                                            .track = device->name});
    return 0;
}
