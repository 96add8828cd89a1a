/* What statreg aims for, mostly as ratios of medians in one run. */
#include "report.hpp"

#include <fnmatch.h>

namespace bench
{
namespace
{

enum Relation {
    beats,    /* the other line takes at least `bound` times as long as plain statreg */
    within,   /* plain statreg takes at most `bound` times as long as the other line */
    slows_to, /* the other line takes at most `bound` times as long as plain statreg */
    takes     /* plain statreg takes at most `bound` of the row's unit */
};

struct Goal {
    const char *rows; /* an fnmatch(3) pattern */
    unsigned threads; /* 0 for any */
    Relation relation;
    Label other;
    double bound;
};

constexpr Label caffe2{"caffe2-style"}, prometheus{"prometheus-cpp"},
    opentelemetry{"opentelemetry"};

constexpr Goal goals[] = {
    {"counter/hot", 1, beats, caffe2, 2.7},
    {"counter/hot", 2, beats, caffe2, 10},
    {"counter/hot", 0, beats, {"folly"}, 3},
    {"counter/hot", 0, beats, {"tbb"}, 3},
    {"counter/*", 0, within, {"thread-local"}, 2.5},
    {"avg/hot", 1, beats, caffe2, 2.2},
    {"avg/hot", 2, beats, caffe2, 12},
    {"stddev/hot", 1, beats, caffe2, 3.3},
    {"stddev/hot", 2, beats, caffe2, 30},
    {"histogram/hot", 1, beats, prometheus, 11},
    {"histogram/hot", 2, beats, prometheus, 50},
    {"histogram/hot", 1, beats, opentelemetry, 11},
    {"histogram/hot", 2, beats, opentelemetry, 50},
    {"by-name/*", 1, beats, caffe2, 1.3},
    {"by-name/*", 2, beats, caffe2, 5},
    {"duration/*", 0, within, {"cycle-reads"}, 1.15},
    {"scope/nested", 0, within, {"cycle-reads"}, 1.25},
    {"scope/stopped", 0, within, {"cycle-reads"}, 1.25},
    {"scope/traced", 0, within, {"cycle-reads"}, 1.4},
    {"trace-export", 0, takes, {subject}, 333}, /* 3 million events a second */
    {"publish", 2, beats, caffe2, 15},
    {"publish", 2, within, {subject, "tenth"}, 15},
    {"scrape", 2, beats, prometheus, 20},
    {"memory", 2, takes, {subject}, 150},
    {"*", 0, slows_to, {subject, "live"}, 1.03},
};

} // namespace

void judge(RowResult &result)
{
    const LineResult *ours = result.find({subject});
    for (const Goal &goal : goals) {
        if (!ours || fnmatch(goal.rows, result.row->name, 0) != 0 ||
            (goal.threads && goal.threads != result.shape.threads))
            continue;
        for (LineResult &other : result.lines) {
            if (other.label != goal.other)
                continue;
            if (goal.relation == takes) {
                other.goals.push_back({other.label, {}, false, goal.bound, other.median});
                continue;
            }
            const LineResult &over = goal.relation == within ? *ours : other;
            const LineResult &under = goal.relation == within ? other : *ours;
            other.goals.push_back({over.label, under.label, goal.relation == beats, goal.bound,
                                   over.median / under.median});
        }
    }
}

} // namespace bench
