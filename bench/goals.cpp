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
    const char *level;
    const char *rows; /* an fnmatch(3) pattern */
    unsigned threads; /* 0 for any */
    Relation relation;
    Label other;
    double bound;
};

constexpr Label caffe2{"caffe2-style"}, prometheus{"prometheus-cpp"};

constexpr Goal goals[] = {
    {"minimum", "counter/hot", 1, beats, caffe2, 2},
    {"minimum", "counter/hot", 2, beats, caffe2, 6},
    {"minimum", "avg/hot", 1, beats, caffe2, 1.6},
    {"minimum", "avg/hot", 2, beats, caffe2, 8},
    {"minimum", "stddev/hot", 1, beats, caffe2, 2.5},
    {"minimum", "stddev/hot", 2, beats, caffe2, 15},
    {"minimum", "scope/nested", 0, within, {"cycle-reads"}, 1.35},
    {"minimum", "scope/stopped", 0, within, {"cycle-reads"}, 1.35},
    {"minimum", "scope/traced", 0, within, {"cycle-reads"}, 1.6},
    {"goal", "counter/hot", 1, beats, caffe2, 2.7},
    {"goal", "counter/hot", 2, beats, caffe2, 10},
    {"goal", "counter/*", 0, within, {"thread-local"}, 2.5},
    {"goal", "avg/hot", 1, beats, caffe2, 2.2},
    {"goal", "avg/hot", 2, beats, caffe2, 12},
    {"goal", "stddev/hot", 1, beats, caffe2, 3.3},
    {"goal", "stddev/hot", 2, beats, caffe2, 30},
    {"goal", "histogram/hot", 1, beats, prometheus, 8},
    {"goal", "histogram/hot", 2, beats, prometheus, 30},
    {"goal", "by-name/*", 1, beats, caffe2, 1.3},
    {"goal", "by-name/*", 2, beats, caffe2, 5},
    {"goal", "duration/*", 0, within, {"cycle-reads"}, 1.15},
    {"goal", "scope/nested", 0, within, {"cycle-reads"}, 1.25},
    {"goal", "scope/stopped", 0, within, {"cycle-reads"}, 1.25},
    {"goal", "scope/traced", 0, within, {"cycle-reads"}, 1.4},
    {"goal", "trace-export", 0, takes, {subject}, 333}, /* 3 million events a second */
    {"goal", "publish", 2, beats, caffe2, 15},
    {"goal", "publish", 2, within, {subject, "tenth"}, 15},
    {"goal", "scrape", 2, beats, prometheus, 10},
    {"goal", "memory", 2, takes, {subject}, 150},
    {"goal", "*", 0, slows_to, {subject, "live"}, 1.03},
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
                other.goals.push_back(
                    {goal.level, other.label, {}, false, goal.bound, other.median});
                continue;
            }
            const LineResult &over = goal.relation == within ? *ours : other;
            const LineResult &under = goal.relation == within ? other : *ours;
            other.goals.push_back({goal.level, over.label, under.label, goal.relation == beats,
                                   goal.bound, over.median / under.median});
        }
    }
}

} // namespace bench
