#include "model.h"

#include "support.h"

void model_own(struct model_key *key, const struct variety *variety)
{
    key->variety = variety;
    key->owners++;
    for (size_t reader = 0; reader < MODEL_READERS; reader++)
        key->cursors[reader].done = false;
}

void model_release(struct model_key *key)
{
    key->owners--;
}

void model_set_level(struct model_key *key, int64_t level)
{
    key->level = level;
    for (size_t reader = 0; reader < MODEL_READERS; reader++)
        key->cursors[reader].gauge_zeroed = false;
}

void model_record(struct model_key *key, struct model_event event)
{
    struct model_event *events = realloc(key->events, (key->event_count + 1) * sizeof event);
    if (!events)
        abort();
    key->events = events;
    key->events[key->event_count++] = event;
    model_set_level(key, event.value);
}

static void remove_finished_keys(struct model *model)
{
    for (struct model_key *key = model->keys; key < model->keys + MODEL_KEYS; key++) {
        bool finished = true;
        for (size_t reader = 0; reader < MODEL_READERS; reader++)
            finished &= !model->readers[reader].exists || key->cursors[reader].done;
        if (finished) {
            free(key->events);
            *key = (struct model_key){0};
        }
    }
}

void model_add_reader(struct model *model, size_t reader, bool cumulative)
{
    model->readers[reader] = (struct model_reader){.exists = true, .cumulative = cumulative};
    for (struct model_key *key = model->keys; key < model->keys + MODEL_KEYS; key++)
        key->cursors[reader] = (struct model_cursor){.reset_at = key->restarted_at};
}

void model_remove_reader(struct model *model, size_t reader)
{
    model->readers[reader].exists = false;
    remove_finished_keys(model);
}

void model_end_publish(struct model *model, size_t reader, unsigned flags)
{
    for (struct model_key *key = model->keys; key < model->keys + MODEL_KEYS; key++) {
        struct model_cursor *cursor = &key->cursors[reader];
        if (!model_shows(key, reader))
            continue;
        if (flags & STATREG_RESET)
            cursor->reset_at = key->event_count;
        if (flags & STATREG_RESET_GAUGES)
            cursor->gauge_zeroed = true;
        if (flags & STATREG_RESET || model->readers[reader].cumulative)
            cursor->done = key->owners == 0;
    }
    remove_finished_keys(model);
}

void model_restart(struct model *model)
{
    for (struct model_key *key = model->keys; key < model->keys + MODEL_KEYS; key++)
        key->restarted_at = key->event_count;
    for (size_t reader = 0; reader < MODEL_READERS; reader++)
        model_end_publish(model, reader, STATREG_RESET);
}

void model_free(struct model *model)
{
    for (struct model_key *key = model->keys; key < model->keys + MODEL_KEYS; key++)
        free(key->events);
    *model = (struct model){0};
}

bool model_shows(const struct model_key *key, size_t reader)
{
    return key->variety && !key->cursors[reader].done;
}

/* The events that a reader has not reset. */
struct interval {
    const struct model_event *events;
    size_t count;
    __int128_t sum;
    int64_t min, max;
    uint64_t details[DETAILS];
};

static struct interval interval_of(const struct model_key *key, size_t reader)
{
    struct interval interval = {0};
    for (size_t i = key->cursors[reader].reset_at; i < key->event_count; i++) {
        struct model_event event = key->events[i];
        if (interval.count++ == 0) {
            interval.events = &key->events[i];
            interval.min = interval.max = event.value;
        }
        interval.sum += event.value;
        interval.min = event.value < interval.min ? event.value : interval.min;
        interval.max = event.value > interval.max ? event.value : interval.max;
        if (event.index < DETAILS)
            interval.details[event.index] += (uint64_t)event.value;
    }
    return interval;
}

/* The second pass of the two-pass variance. Deviations are scaled by the count to stay integers. */
static bool same_variance(const struct interval *interval, const struct statreg_stat *stat)
{
    double squares = 0, n = (double)interval->count;
    if (interval->count < 2)
        return isnan(statreg_stat_variance(stat));
    for (size_t i = 0; i < interval->count; i++) {
        __int128_t scaled = (__int128_t)interval->events[i].value * interval->count - interval->sum;
        squares += ((double)scaled / n) * ((double)scaled / n);
    }
    double variance = squares / (n - 1);
    return fabs(statreg_stat_variance(stat) - variance) <= 1e-12 * variance;
}

/* Buckets that are right and add up to the count leave nothing for those that are not checked. */
static bool same_buckets(const struct interval *interval, const struct statreg_stat *stat)
{
    uint64_t total = 0;
    for (size_t bin = 0; bin < stat->bin_count; bin++) {
        if (stat->bins[bin] == 0)
            continue;
        size_t index = stat->first_bin + bin, inside = 0;
        int64_t below = index ? statreg_stat_bucket_bound(stat, index - 1) : -1;
        int64_t bound = statreg_stat_bucket_bound(stat, index);
        for (size_t i = 0; i < interval->count; i++)
            inside += interval->events[i].value > below && interval->events[i].value <= bound;
        if (inside != stat->bins[bin])
            return false;
        total += inside;
    }
    return total == interval->count;
}

/* Members that the kind lacks are zero. */
static struct statreg_stat expected_stat(const struct model_key *key, size_t reader,
                                         const struct interval *interval)
{
    enum statreg_kind kind = key->variety->kind;
    struct statreg_stat stat = {.kind = kind};
    int64_t level = key->cursors[reader].gauge_zeroed ? 0 : key->level;
    bool range = key->variety->options.range;
    bool spread = kind == STATREG_STDDEV || kind == STATREG_HISTOGRAM;

    if (kind == STATREG_COUNTER || kind == STATREG_DETAILED)
        stat.value = (int64_t)interval->sum;
    if (kind == STATREG_GAUGE)
        stat.value = level;
    if (kind == STATREG_REAL_GAUGE)
        stat.real = (double)level;
    if (kind == STATREG_AVG || spread || range)
        stat.count = interval->count;
    if (kind == STATREG_AVG || spread)
        stat.sum = (struct statreg_int128){(uint64_t)interval->sum, (int64_t)(interval->sum >> 64)};
    if (kind == STATREG_REAL_GAUGE && range) {
        stat.real_min = (double)interval->min;
        stat.real_max = (double)interval->max;
    } else if (spread || range) {
        stat.min = interval->min;
        stat.max = interval->max;
    }
    return stat;
}

const char *model_difference(const struct model_key *key, size_t reader,
                             const struct statreg_stat *stat)
{
    struct interval interval = interval_of(key, reader);
    struct statreg_stat expected = expected_stat(key, reader, &interval);

    if (stat->kind != expected.kind)
        return "kind";
    if (stat->value != expected.value || stat->real != expected.real)
        return "value";
    if (stat->count != expected.count)
        return "count";
    if (stat->sum.low != expected.sum.low || stat->sum.high != expected.sum.high)
        return "sum";
    if (stat->min != expected.min || stat->real_min != expected.real_min)
        return "min";
    if (stat->max != expected.max || stat->real_max != expected.real_max)
        return "max";
    if (stat->kind == STATREG_STDDEV && !same_variance(&interval, stat))
        return "variance";
    if (stat->kind == STATREG_HISTOGRAM && !same_buckets(&interval, stat))
        return "buckets";
    for (size_t i = 0; stat->kind == STATREG_DETAILED && i < DETAILS; i++)
        if (statreg_stat_bin(stat, i) != interval.details[i])
            return "details";
    return NULL;
}
