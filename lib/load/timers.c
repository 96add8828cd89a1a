#include "timers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "member.h"

#define ROOT_KEY "timer"
#define METADATA "metadata/"
#define KNOWN_VERSIONS "0.1."

struct reading {
    struct srg_cursor *cursor;
    struct srg_store *store;
    int64_t start_ns, end_ns;
    size_t key_length;
    char key[STATREG_MAX_KEY + sizeof "/%2F"]; /* of the innermost open node */
};

struct node {
    struct reading *reading;
    json_t *members; /* null for those that were walked */
};

/* Our own files have null for NaN and the infinities. */
static double read_level(struct srg_object gauge, const char *name)
{
    const json_t *value = json_object_get(gauge.json, name);
    const char *word = json_string_value(value);

    if (json_is_null(value))
        return NAN;
    if (word && strcmp(word, SRG_INFINITY) == 0)
        return INFINITY;
    if (word && strcmp(word, SRG_MINUS_INFINITY) == 0)
        return -INFINITY;
    return srg_get_real(gauge, name);
}

/* C# writes 1.0 as 1, so only an integer that a double might not hold marks an integer gauge. */
static bool needs_integers(const json_t *gauge)
{
    static const char *const names[] = {"value", "min", "max"};
    bool large = false;

    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        const json_t *level = json_object_get(gauge, names[i]);
        if (!json_is_integer(level))
            return false;
        large |= json_integer_value(level) > SRG_EXACT_LIMIT ||
                 json_integer_value(level) < -SRG_EXACT_LIMIT;
    }
    return large;
}

static int add_gauge(struct reading *reading, const char *name, const json_t *json)
{
    struct srg_object gauge = srg_object_of(json, reading->store->fault);
    uint64_t count = srg_get_uint(gauge, "count");
    struct statreg_options options = {.range = count > 0};
    struct statreg_stat stat = {.name = name, .options = &options, .count = count};

    if (needs_integers(json)) {
        stat.kind = STATREG_GAUGE;
        stat.value = srg_get_int(gauge, "value");
        stat.min = count ? srg_get_int(gauge, "min") : 0;
        stat.max = count ? srg_get_int(gauge, "max") : 0;
    } else {
        stat.kind = STATREG_REAL_GAUGE;
        stat.real = read_level(gauge, "value");
        stat.real_min = count ? read_level(gauge, "min") : 0;
        stat.real_max = count ? read_level(gauge, "max") : 0;
    }
    return gauge.fault->error ? gauge.fault->error : srg_store_add(reading->store, &stat);
}

/* 0 for text that is no time. */
static int64_t ns_since_1970(const char *seconds)
{
    char *end;
    long long value = strtoll(seconds, &end, 10);
    return !*end && value > 0 && value < INT64_MAX / 1000000000 ? value * 1000000000 : 0;
}

static int add_metadata(struct reading *reading, const char *name, const json_t *json)
{
    struct srg_fault *fault = reading->store->fault;
    char key[sizeof METADATA + STATREG_MAX_KEY];

    if (json_is_null(json))
        return 0;
    const char *text = srg_text_of(json, name, fault);
    if (!text)
        return fault->error;
    if (strcmp(name, "timer_format_version") == 0)
        return strncmp(text, KNOWN_VERSIONS, strlen(KNOWN_VERSIONS)) == 0
                   ? 0
                   : srg_refuse_as(fault, -ENOTSUP, "statreg %s reads version 0.1, not %.20s",
                                   statreg_version(), text);
    if (strcmp(name, "start_time_seconds") == 0)
        reading->start_ns = ns_since_1970(text);
    if (strcmp(name, "end_time_seconds") == 0)
        reading->end_ns = ns_since_1970(text);

    /* A name that is cut here is still too long for a key. */
    snprintf(key, sizeof key, METADATA "%.*s", STATREG_MAX_KEY, name);
    struct statreg_options options = {.labels = &(struct statreg_label){"value", text},
                                      .label_count = *text != '\0'};
    struct statreg_stat stat = {
        .name = key, .kind = STATREG_GAUGE, .options = &options, .value = 1};
    return srg_store_add(reading->store, &stat);
}

static int read_entry(struct reading *reading, const char *section, const char *name,
                      int (*add)(struct reading *, const char *, const json_t *))
{
    struct srg_fault *fault = &reading->cursor->fault;
    json_t *json;

    fault->offset = reading->cursor->at;
    if (srg_cursor_take(reading->cursor, 0, &json) == 0 && add(reading, name, json) != 0)
        srg_fault_within(fault, "%s \"%.120s\"", section, name);
    json_decref(json);
    return fault->error;
}

static int read_gauge(void *reading, const char *name)
{
    return read_entry(reading, "gauges", name, add_gauge);
}

static int read_metadata(void *reading, const char *name)
{
    return read_entry(reading, "metadata", name, add_metadata);
}

/* The file's `self` is left unread: C# rounds it to a float, which can take it past `total`. */
static int add_timer(struct reading *reading, struct srg_object node)
{
    static const struct statreg_options no_options;
    struct statreg_stat stat = {
        .name = reading->key, .kind = STATREG_TIMER, .options = &no_options};
    double seconds = srg_get_real(node, "total");

    stat.count = srg_get_uint(node, "count");
    stat.parallel = srg_get_flag(node, "is_parallel");
    if (node.fault->error)
        return node.fault->error;
    if (!(seconds >= 0 && seconds < 1e29))
        return srg_refuse(node.fault, "\"total\" is %s", seconds < 0 ? "negative" : "out of range");

    __uint128_t ns = (__uint128_t)roundl(seconds * 1e9L);
    stat.sum = (struct statreg_int128){(uint64_t)ns, (int64_t)(ns >> 64)};
    if (reading->key_length == strlen(ROOT_KEY))
        reading->store->info.interval_ns = ns > UINT64_MAX ? UINT64_MAX : (uint64_t)ns;
    return srg_store_add(reading->store, &stat);
}

static int read_child(void *context, const char *name);

static srg_item_reader *reader_of_items(const struct reading *reading, const char *name)
{
    bool at_root = reading->key_length == strlen(ROOT_KEY);

    if (strcmp(name, "children") == 0)
        return read_child;
    if (at_root && strcmp(name, "gauges") == 0)
        return read_gauge;
    return at_root && strcmp(name, "metadata") == 0 ? read_metadata : NULL;
}

static int read_node_member(void *context, const char *name)
{
    struct node *node = context;
    struct srg_cursor *cursor = node->reading->cursor;
    srg_item_reader *read_item = reader_of_items(node->reading, name);
    int first = srg_cursor_peek(cursor), error;
    json_t *value = json_null();

    cursor->fault.offset = cursor->at;
    if (json_object_get(node->members, name))
        return srg_refuse(&cursor->fault, "\"%.60s\" appears twice", name);
    if (!read_item || first == 'n')
        error = srg_cursor_take(cursor, 0, &value);
    else if (first == '{')
        error = srg_cursor_each(cursor, read_item, node->reading);
    else
        error = srg_refuse(&cursor->fault, "\"%s\" is not an object", name);
    if (!error && json_object_set_new(node->members, name, value) != 0)
        return srg_out_of_memory(&cursor->fault);
    return error;
}

/* The frame has limited the depth. */
static int read_node(struct reading *reading)
{
    struct srg_fault *fault = &reading->cursor->fault;
    size_t start = reading->cursor->at;
    struct node node = {reading, json_object()};

    if (!node.members)
        return srg_out_of_memory(fault);
    if (srg_cursor_each(reading->cursor, read_node_member, &node) == 0) {
        fault->offset = start;
        if (add_timer(reading, srg_object_of(node.members, fault)) != 0)
            srg_fault_within(fault, "\"%.120s\"", reading->key);
    }
    json_decref(node.members);
    return fault->error;
}

static int read_child(void *context, const char *name)
{
    struct reading *reading = context;
    struct srg_fault *fault = &reading->cursor->fault;
    size_t parent_length = reading->key_length;

    fault->offset = reading->cursor->at;
    if (!*name)
        return srg_refuse(fault, "a timer's name is empty");
    if (srg_cursor_peek(reading->cursor) != '{')
        return srg_refuse(fault, "the timer \"%.120s\" is not an object", name);

    char *end = stpcpy(reading->key + parent_length, "/");
    for (; *name && end - reading->key <= STATREG_MAX_KEY; name++)
        end = *name == '/'   ? stpcpy(end, "%2F")
              : *name == '%' ? stpcpy(end, "%25")
                             : mempcpy(end, name, 1);
    *end = '\0';
    reading->key_length = (size_t)(end - reading->key);
    if (reading->key_length > STATREG_MAX_KEY)
        return srg_refuse(fault, "a timer's path is longer than %d bytes", STATREG_MAX_KEY);

    int error = read_node(reading);
    reading->key_length = parent_length;
    reading->key[parent_length] = '\0';
    return error;
}

int srg_read_timers(struct srg_cursor *cursor, struct srg_store *store)
{
    struct reading reading = {cursor, store, .key_length = strlen(ROOT_KEY), .key = ROOT_KEY};
    struct statreg_snapshot_info *info = &store->info;
    int error = read_node(&reading);

    info->time_ns = reading.end_ns;
    if (!reading.end_ns && reading.start_ns &&
        __builtin_add_overflow(reading.start_ns, info->interval_ns, &info->time_ns))
        info->time_ns = 0;
    return error;
}
