/* statreg diff */
#include <stdlib.h>
#include <string.h>

#include "commands/change.h"
#include "commands/command.h"
#include "commands/timers.h"
#include "common/arguments.h"
#include "common/message.h"

/* clang-format off */
static const char diff_help[] =
    "Usage: statreg diff [OPTION]... BEFORE AFTER\n"
    "List what changed between two runs, and mark with ! the changes that fail.\n"
    "The exit status is 0 if none does, 1 if any does, and 2 for trouble.\n"
    "\n"
    "  -t, --threshold=PERCENT\n"
    "                         a figure may move by this much; the default is 0\n"
    "  -T, --tolerance=N      or by N in its own unit, which also allows for a\n"
    "                         figure that was 0\n"
    "  -d, --direction=WAY    only a move up, or down, fails; the default is both\n"
    "  -f, --figure=LIST      compare these, not each kind's telling figures: all,\n"
    "                         or any of value, count, sum, mean, stddev, min, p50,\n"
    "                         p90, p99, p999, max, warmups, work, rate and\n"
    "                         self, a timer's time less that of its children\n"
    "  -n, --by-name          compare timers by name, wherever they ran, and also\n"
    "                         by self time\n"
    FILTER_HELP
    "      --allow-added      a key that came does not fail\n"
    "      --allow-removed    a key that went does not fail\n"
    "  -q, --brief            list only the changes that fail\n"
    "  -h, --help             print this\n";
/* clang-format on */

enum {
    ALLOW_ADDED = 256,
    ALLOW_REMOVED,
};

struct diff_request {
    struct criteria criteria;
    struct filter filter;
    uint64_t named_figures;
    bool names_self_time, by_name, brief;
};

static void figures_argument(struct diff_request *request, char *list)
{
    for (const char *name; (name = strsep(&list, ","));) {
        enum statreg_figure figure;
        if (strcmp(name, "self") == 0)
            request->names_self_time = true;
        else if (figure_argument("--figure", name, "all", &figure))
            request->named_figures |= STATREG_FIGURE_BIT(figure);
        else
            request->criteria.figures = UINT64_MAX;
    }
    request->criteria.figures |= request->named_figures;
}

static double percent_argument(char *text)
{
    char *sign = strchr(text, '%');
    if (sign && sign > text && !sign[1])
        *sign = '\0';
    return real_argument("--threshold", text, 0, 1e30);
}

static void read_diff_options(struct diff_request *request, int argc, char **argv)
{
    static const char *const directions[] = {[EITHER_WAY] = "both", [UP] = "up", [DOWN] = "down"};
    static const struct option options[] = {
        {"threshold", required_argument, NULL, 't'},
        {"tolerance", required_argument, NULL, 'T'},
        {"direction", required_argument, NULL, 'd'},
        {"figure", required_argument, NULL, 'f'},
        {"by-name", no_argument, NULL, 'n'},
        {"key", required_argument, NULL, 'k'},
        {"allow-added", no_argument, NULL, ALLOW_ADDED},
        {"allow-removed", no_argument, NULL, ALLOW_REMOVED},
        {"brief", no_argument, NULL, 'q'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    struct criteria *criteria = &request->criteria;
    for (int option;
         (option = next_option(argc, argv, ":t:T:d:f:nk:qh", options, diff_help)) != -1;) {
        switch (option) {
        case 't':
            criteria->threshold = percent_argument(optarg);
            break;
        case 'T':
            criteria->tolerance = real_argument("--tolerance", optarg, 0, 1e30);
            break;
        case 'd':
            criteria->direction = (enum direction)choice_argument(
                "--direction", optarg, directions, sizeof directions / sizeof *directions);
            break;
        case 'f':
            figures_argument(request, optarg);
            break;
        case 'n':
            request->by_name = true;
            break;
        case 'k':
            filter_add(&request->filter, optarg);
            break;
        case ALLOW_ADDED:
            criteria->allow_added = true;
            break;
        case ALLOW_REMOVED:
            criteria->allow_removed = true;
            break;
        case 'q':
            request->brief = true;
            break;
        }
    }
    criteria->main_figures = !criteria->figures && !request->names_self_time;
    criteria->self_time =
        request->names_self_time ||
        (request->by_name && (criteria->main_figures || criteria->figures == UINT64_MAX));
    expect_operands(argc, argv, 2, 2, "file");
    expect_one_standard_input(argv + optind, 2);
}

static bool matches_any(const char *pattern, const statreg_snapshot *snapshot)
{
    struct statreg_stat stat;
    for (size_t i = 0; statreg_snapshot_at(snapshot, i, &stat) == 0; i++)
        if (statreg_key_matches(stat.key, &pattern, 1))
            return true;
    return false;
}

static uint64_t figures_in(const statreg_snapshot *snapshot)
{
    struct statreg_stat stat;
    uint64_t figures = 0;
    for (size_t i = 0; statreg_snapshot_at(snapshot, i, &stat) == 0; i++)
        figures |= statreg_stat_figures(&stat);
    return figures;
}

static bool has_timer(const statreg_snapshot *snapshot)
{
    struct statreg_stat stat;
    for (size_t i = 0; statreg_snapshot_at(snapshot, i, &stat) == 0; i++)
        if (stat.kind == STATREG_TIMER)
            return true;
    return false;
}

/* A slip in a pattern or a figure is refused, as it would make a check that always passes. */
static bool choose_stats(statreg_snapshot *before, statreg_snapshot *after,
                         const struct diff_request *request)
{
    const struct filter *filter = &request->filter;
    for (size_t i = 0; i < filter->count; i++) {
        const char *pattern = filter->patterns[i];
        if (*pattern != '!' && !matches_any(pattern, before) && !matches_any(pattern, after))
            return complain("no key in either file matches '%s'", pattern);
    }
    filter_snapshot(filter, before);
    filter_snapshot(filter, after);
    uint64_t present = figures_in(before) | figures_in(after);
    if (!present && filter->count)
        return complain("the patterns leave no key to compare");
    if (request->names_self_time && !has_timer(before) && !has_timer(after))
        return complain("none of the stats to compare has the figure self");
    uint64_t missing = request->named_figures & ~present;
    return !missing ||
           complain("none of the stats to compare has the figure %s",
                    statreg_figure_get_info((enum statreg_figure)__builtin_ctzll(missing))->name);
}

/* Self times come from the whole tree, whichever of its timers the patterns then leave out. */
static bool read_compared_run(struct compared_run *run, const char *operand,
                              const struct diff_request *request)
{
    if (!(run->stats = read_input(operand, NULL, NULL)))
        return false;
    if (request->criteria.self_time)
        run->self_times =
            self_times_new(run->stats, request->by_name ? STATREG_BY_NAME : STATREG_BY_PATH);
    return !request->by_name || group_timers_by_name(run->stats);
}

int diff_main(int argc, char **argv)
{
    static struct diff_request request;
    read_diff_options(&request, argc, argv);

    struct compared_run before = {0}, after = {0};
    int status = EXIT_TROUBLE;
    if (read_compared_run(&before, argv[optind], &request) &&
        read_compared_run(&after, argv[optind + 1], &request) &&
        choose_stats(before.stats, after.stats, &request))
        status = print_changes(&before, &after, &request.criteria, request.brief) ? EXIT_DIFFERENT
                                                                                  : EXIT_SUCCESS;
    statreg_snapshot_free(before.stats);
    statreg_snapshot_free(before.self_times);
    statreg_snapshot_free(after.stats);
    statreg_snapshot_free(after.self_times);
    return status;
}
