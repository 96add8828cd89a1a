#include "timers.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "member.h"

#define ROOT_KEY "timer"
#define METADATA "metadata/"
#define KNOWN_VERSIONS "0.1."

/* Our own files have null for NaN and the infinities. */
static double read_timer_gauge(struct srg_object gauge, const char *name)
{
    const struct srg_value *value = srg_find(gauge, name);
    double special;

    if (value && value->type == SRG_NULL)
        return NAN;
    if (value && value->type == SRG_NUMBER)
        return srg_real_of(value);
    return value && srg_is_special(value, &special) ? special : srg_get_real(gauge, name);
}

/* C# writes 1.0 as 1, so only an integer that a double might not hold marks an integer gauge. */
static bool needs_integers(struct srg_object gauge)
{
    static const char *const names[] = {"value", "min", "max"};
    bool large = false;

    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        int64_t level;
        if (!srg_is_integer(srg_find(gauge, names[i]), &level))
            return false;
        large |= level > SRG_EXACT_LIMIT || level < -SRG_EXACT_LIMIT;
    }
    return large;
}

void srg_read_gauge(struct srg_timers *timers, const struct srg_value *value)
{
    struct srg_object gauge = srg_object_of(value, &timers->store.fault);
    uint64_t count = srg_get_uint(gauge, "count");
    struct statreg_options options = {.range = count > 0};
    struct statreg_stat stat = {
        .name = srg_name_of(value, gauge.fault), .options = &options, .count = count};

    if (needs_integers(gauge)) {
        stat.kind = STATREG_GAUGE;
        stat.value = srg_get_int(gauge, "value");
        stat.min = count ? srg_get_int(gauge, "min") : 0;
        stat.max = count ? srg_get_int(gauge, "max") : 0;
    } else {
        stat.kind = STATREG_REAL_GAUGE;
        stat.real = read_timer_gauge(gauge, "value");
        stat.real_min = count ? read_timer_gauge(gauge, "min") : 0;
        stat.real_max = count ? read_timer_gauge(gauge, "max") : 0;
    }
    if (srg_store_add(&timers->store, &stat) != 0)
        srg_fault_within(gauge.fault, "gauges \"%.120s\"", value->name);
}

/* 0 for text that is no time. */
static int64_t ns_since_1970(const char *seconds)
{
    char *end;
    long long value = strtoll(seconds, &end, 10);
    return !*end && value > 0 && value < INT64_MAX / 1000000000 ? value * 1000000000 : 0;
}

static int add_metadata(struct srg_timers *timers, const char *name, const char *text)
{
    struct srg_store *store = &timers->store;

    if (strcmp(name, "timer_format_version") == 0)
        return strncmp(text, KNOWN_VERSIONS, strlen(KNOWN_VERSIONS)) == 0
                   ? 0
                   : srg_refuse_as(&store->fault, -ENOTSUP,
                                   "statreg %s reads version 0.1, not %.20s", statreg_version(),
                                   text);
    if (strcmp(name, "start_time_seconds") == 0)
        timers->start_ns = ns_since_1970(text);
    if (strcmp(name, "end_time_seconds") == 0)
        timers->end_ns = ns_since_1970(text);

    struct statreg_options options = {.labels = &(struct statreg_label){"value", text},
                                      .label_count = *text != '\0'};
    struct statreg_stat stat = {
        .name = timers->metadata_name, .kind = STATREG_GAUGE, .options = &options, .value = 1};
    bool fits = snprintf(timers->metadata_name, sizeof timers->metadata_name, METADATA "%s",
                         name) <= STATREG_MAX_KEY;

    /* A long command line is no reason to lose the timers. */
    if (!fits ||
        (srg_store_add(store, &stat) == -EBADMSG && statreg_last_error_code() == -ENAMETOOLONG)) {
        store->fault.error = 0;
        srg_warn(&store->warning, store->fault.position,
                 "metadata \"%.120s\" is too long for a key, and was left out", name);
    }
    return store->fault.error;
}

void srg_read_metadata(struct srg_timers *timers, const struct srg_value *value)
{
    struct srg_fault *fault = &timers->store.fault;

    if (value->type == SRG_NULL)
        return;
    const char *text = srg_text_of(value, srg_name_of(value, fault), fault);
    if (!text || add_metadata(timers, value->name, text) != 0)
        srg_fault_within(fault, "metadata \"%.120s\"", value->name);
}

/*
 * Gives the node's time. The file's `self` is left unread: C# rounds it to a float, which can take
 * it past `total`.
 */
static __uint128_t add_timer(struct srg_timers *timers, struct srg_object node)
{
    struct statreg_stat stat = {.name = timers->key, .kind = STATREG_TIMER};
    double seconds = srg_get_real(node, "total");

    stat.count = srg_get_uint(node, "count");
    stat.parallel = srg_get_flag(node, "is_parallel");
    srg_get_optional(node, "children", SRG_OBJECT);
    if (!node.fault->error && !(seconds < 1e29))
        srg_refuse(node.fault, "\"total\" is out of range");
    /* C# reads the local time of day, which goes back when summer time ends. */
    if (seconds < 0)
        srg_warn(&timers->store.warning, node.fault->position,
                 "\"%.120s\" has a negative total, which was taken for 0", timers->key);

    __uint128_t ns = node.fault->error || seconds < 0 ? 0 : (__uint128_t)roundl(seconds * 1e9L);
    stat.sum = (struct statreg_int128){(uint64_t)ns, (int64_t)(ns >> 64)};
    if (srg_store_add(&timers->store, &stat) != 0)
        srg_fault_within(node.fault, "\"%.120s\"", timers->key);
    return ns;
}

void srg_enter_timer(struct srg_timers *timers, const struct srg_value *node,
                     struct srg_position start)
{
    struct srg_fault *fault = &timers->store.fault;
    const char *name = node->name;

    if (fault->error)
        return;
    fault->position = start;
    if (node->name_length == 0)
        srg_refuse(fault, "a timer's name is empty");
    else if (node->type != SRG_OBJECT)
        srg_refuse(fault, "the timer \"%.120s\" is not an object", name);
    else if (*srg_name_of(node, fault) && statreg_timer_key_append(timers->key, name) != 0)
        srg_refuse(fault, "a timer's path is longer than %d bytes", STATREG_MAX_KEY);
}

void srg_leave_timer(struct srg_timers *timers, const struct srg_value *node)
{
    add_timer(timers, srg_object_of(node, &timers->store.fault));
    *strrchr(timers->key, '/') = '\0';
}

void srg_read_root_timer(struct srg_timers *timers, const struct srg_value *root,
                         struct srg_position start)
{
    struct srg_object node = srg_object_of(root, &timers->store.fault);
    struct statreg_snapshot_info *info = &timers->store.info;

    if (node.fault->error)
        return;
    node.fault->position = start;
    srg_get_optional(node, "gauges", SRG_OBJECT);
    srg_get_optional(node, "metadata", SRG_OBJECT);
    __uint128_t ns = add_timer(timers, node);
    info->interval_ns = ns > UINT64_MAX ? UINT64_MAX : (uint64_t)ns;
    info->time_ns = timers->end_ns;
    if (!timers->end_ns && timers->start_ns &&
        __builtin_add_overflow(timers->start_ns, info->interval_ns, &info->time_ns))
        info->time_ns = 0;
}

void srg_timers_clear(struct srg_timers *timers)
{
    srg_store_clear(&timers->store);
    timers->start_ns = timers->end_ns = 0;
    stpcpy(timers->key, ROOT_KEY);
}
