#include "model.h"

#include "support.h"

void model_record(struct model_stat *stat, int64_t value, size_t index)
{
    assert_true(stat->event_count < MODEL_EVENTS);
    stat->events[stat->event_count++] = (struct model_event){value, index};
}

static void add_totals(struct model_figures *figures, enum statreg_kind kind,
                       const struct model_event *events, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        figures->value = (int64_t)((uint64_t)figures->value + (uint64_t)events[i].value);
        if (kind == STATREG_DETAILED && events[i].index < MODEL_DETAILS)
            figures->details[events[i].index] += (uint64_t)events[i].value;
    }
}

static void add_samples(struct model_figures *figures, const struct model_event *events,
                        size_t count)
{
    figures->count = count;
    for (size_t i = 0; i < count; i++)
        figures->sum += events[i].value;
}

/* The second pass of the two-pass variance. Deviations are scaled by the count to stay integers. */
static void add_spread(struct model_figures *figures, const struct model_event *events,
                       size_t count)
{
    double squares = 0, n = (double)count;
    for (size_t i = 0; i < count; i++) {
        int64_t value = events[i].value;
        double deviation = (double)((__int128_t)value * count - figures->sum) / n;
        squares += deviation * deviation;
        if (i == 0 || value < figures->min)
            figures->min = value;
        if (i == 0 || value > figures->max)
            figures->max = value;
    }
    if (count > 1)
        figures->variance = squares / (n - 1);
}

struct model_figures model_publish(const struct model_stat *stat, struct model_cursor *cursor,
                                   unsigned flags)
{
    struct model_figures figures = {0};
    const struct model_event *events = stat->events + cursor->reset_at;
    size_t count = stat->event_count - cursor->reset_at;

    if (stat->kind == STATREG_GAUGE && stat->event_count > cursor->gauge_reset_at)
        figures.value = stat->events[stat->event_count - 1].value;
    if (stat->kind == STATREG_COUNTER || stat->kind == STATREG_DETAILED)
        add_totals(&figures, stat->kind, events, count);
    if (stat->kind == STATREG_AVG || stat->kind == STATREG_STDDEV)
        add_samples(&figures, events, count);
    if (stat->kind == STATREG_STDDEV)
        add_spread(&figures, events, count);

    if (flags & STATREG_RESET)
        cursor->reset_at = stat->event_count;
    if (flags & STATREG_RESET_GAUGES)
        cursor->gauge_reset_at = stat->event_count;
    return figures;
}
