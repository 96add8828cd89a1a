/* What statreg aims for, mostly as ratios of medians in one run. */
#include "report.hpp"

#include <fnmatch.h>

namespace bench
{
namespace
{

/* Another contender is compared with statreg under the same condition, and statreg with plain. */
enum Relation {
    beats,    /* the other line takes at least `bound` times as much as statreg */
    within,   /* statreg takes at most `bound` times as much as the other line */
    slows_to, /* the other line takes at most `bound` times as much as statreg */
    takes     /* the line takes at most `bound` of the row's unit */
};

struct Goal {
    const char *rows; /* an fnmatch(3) pattern */
    unsigned threads; /* 0 for any */
    Relation relation;
    Label other;
    double bound;
};

[[maybe_unused]] constexpr Label caffe2{"caffe2-style"}, prometheus{"prometheus-cpp"},
    opentelemetry{"opentelemetry"}, mutex{"mutex"};

/* A line has the first goal that matches it. */
constexpr Goal goals[] = {
#ifdef STATREG_PORTABLE
    {"*/hot*", 0, beats, caffe2, 1},
    {"*/many*", 0, beats, caffe2, 1},
    {"by-name/*", 0, beats, caffe2, 1},
#else
    {"avg/hot", 0, beats, {release}, 1.6},
    {"detailed/hot", 0, beats, {release}, 1.6},
    {"stddev/hot", 0, beats, {release}, 1.3},
    {"histogram/hot", 0, beats, {release}, 1.5},
    {"avg/many", 0, beats, {release}, 3},
    {"detailed/many", 0, beats, {release}, 4},
    {"stddev/many", 0, beats, {release}, 1.8},
    {"histogram/many", 0, beats, {release}, 2.5},
    {"labelled", 0, beats, {release}, 2},
    {"lanes/stddev", 0, beats, {release, "1024 lanes"}, 4},
    {"*/hot*", 0, beats, {release}, 1},
    {"*/many*", 0, beats, {release}, 1},
    {"by-name/*", 0, beats, {release}, 1},
    {"scope/*", 0, beats, {release}, 1},
    {"publish/counter", 0, beats, {release}, 1},
    {"publish/sparse", 0, beats, {release}, 1},
    {"scrape", 0, beats, {release}, 1},

    {"*/hot", 0, slows_to, {"statreg-real"}, 1.5},
    {"*/many", 0, slows_to, {"statreg-real"}, 1.5},

    {"counter/many", 0, beats, mutex, 4},
    {"avg/many", 0, beats, mutex, 3},
    {"detailed/many", 0, beats, mutex, 3},
    {"stddev/many", 0, beats, mutex, 2},
    {"histogram/many", 0, beats, mutex, 1.5},
    {"histogram/hot", 0, beats, {"hdr-histogram"}, 1.6},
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
    {"publish/counter", 2, beats, caffe2, 15},
    {"publish/counter", 2, within, {subject, "tenth"}, 15},
    {"scrape", 2, beats, prometheus, 20},
    {"protobuf/*", 0, within, {subject, "text"}, 2},
    {"publish/sparse", 0, within, {subject, "scan"}, 1.5},
    {"value/*", 0, within, {subject, "10 keys"}, 1.5},
    {"publish/first", 0, takes, {subject}, 1000},
    {"publish/first", 0, takes, {subject, "with setup"}, 1000},
    {"outside/counter", 0, within, {subject, "publish"}, 3},
    {"outside/start", 0, takes, {subject}, 1000},
    {"*", 0, slows_to, {subject, "file"}, 1.05},
    {"timeline", 0, slows_to, {subject, "2 threads"}, 1.2},

    {"memory/counter", 0, takes, {subject}, 150},
    {"memory/counter", 0, takes, {subject, "by name"}, 150},
    {"memory/avg", 0, takes, {subject, "lane"}, 48},
    {"memory/histogram", 0, beats, {release}, 2},
    {"memory/histogram", 0, beats, {release, "lane"}, 2},
    {"memory/window", 0, within, {subject, "snapshot"}, 3},
    {"memory/thread", 0, takes, {subject}, 64},
    {"memory/released", 0, takes, {subject}, 1600}, /* 100 MiB for as many as may wait */

    /* With one writer, the publisher has a processor of its own on any machine that has two. */
    {"*/many*", 1, slows_to, {subject, "live"}, 1.1},
    {"*", 1, slows_to, {subject, "live"}, 1.03},
#endif
};

const Goal *goal_of(const RowResult &result, const Label &line)
{
    for (const Goal &goal : goals)
        if (goal.other == line && fnmatch(goal.rows, result.row->name, 0) == 0 &&
            (!goal.threads || goal.threads == result.shape.threads))
            return &goal;
    return nullptr;
}

} // namespace

void judge(RowResult &result)
{
    for (LineResult &other : result.lines) {
        const Goal *goal = goal_of(result, other.label);
        if (!goal)
            continue;
        const LineResult *ours =
            result.find({subject, other.label.contender == subject ? "" : other.label.variant});
        if (goal->relation == takes) {
            other.goals.push_back({other.label, {}, false, goal->bound, other.median});
        } else if (ours) {
            const LineResult &over = goal->relation == within ? *ours : other;
            const LineResult &under = goal->relation == within ? other : *ours;
            other.goals.push_back({over.label, under.label, goal->relation == beats, goal->bound,
                                   quotient(over.median, under.median)});
        }
    }
}

} // namespace bench
