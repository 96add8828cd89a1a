/* statreg show */
#include <limits.h>
#include <stdlib.h>
#include <sys/param.h>

#include <statreg/format.h>

#include "commands/command.h"
#include "common/arguments.h"
#include "common/message.h"
#include "common/order.h"

/* clang-format off */
static const char show_help[] =
    "Usage: statreg show [OPTION]... FILE\n"
    "Print a snapshot, a process's stats, or the total of a log or a directory.\n"
    "\n"
    "  -f, --format=FORMAT    table (the default), json, csv, prometheus,\n"
    "                         openmetrics, statsd, dogstatsd, timers-flat,\n"
    "                         timers-json or folded\n"
    FILTER_HELP
    "  -s, --sort=FIGURE      one table, by key or else greatest first by value,\n"
    "                         count, sum, mean, stddev, min, p50, p90, p99, p999,\n"
    "                         max, warmups, work or rate\n"
    "  -r, --reverse          in the opposite order\n"
    "  -n, --limit=N          only the first N stats\n"
    "  -h, --help             print this\n";
/* clang-format on */

struct show_request {
    enum statreg_format format;
    struct filter filter;
    bool ordered;
    struct order order;
    size_t limit;
};

static void read_show_options(struct show_request *request, int argc, char **argv)
{
    static const struct option options[] = {
        {"format", required_argument, NULL, 'f'},
        {"key", required_argument, NULL, 'k'},
        {"sort", required_argument, NULL, 's'},
        {"reverse", no_argument, NULL, 'r'},
        {"limit", required_argument, NULL, 'n'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    for (int option; (option = next_option(argc, argv, ":f:k:s:rn:h", options, show_help)) != -1;) {
        switch (option) {
        case 'f':
            request->format = format_argument(optarg);
            break;
        case 'k':
            filter_add(&request->filter, optarg);
            break;
        case 's':
            request->order.by_figure =
                figure_argument("--sort", optarg, "key", &request->order.figure);
            break;
        case 'r':
            request->order.reverse = true;
            break;
        case 'n':
            request->limit = (size_t)whole_argument("--limit", optarg, 1, INT_MAX);
            break;
        }
        request->ordered |= option == 's' || option == 'r' || option == 'n';
    }
    if (request->ordered && request->format != STATREG_TABLE)
        usage_error("--sort, --reverse and --limit are for the table, not for %s",
                    format_name(request->format));
    expect_operands(argc, argv, 1, 1, "file");
}

static int show(statreg_snapshot *snapshot, const struct show_request *request)
{
    filter_snapshot(&request->filter, snapshot);
    if (!request->ordered)
        return write_status(NULL, statreg_snapshot_write(snapshot, request->format, stdout));
    size_t count, *indexes = order_stats(snapshot, &(struct filter){0}, &request->order, &count);
    int error = statreg_snapshot_write_table(snapshot, indexes, MIN(count, request->limit), stdout);
    free(indexes);
    return write_status(NULL, error);
}

int show_main(int argc, char **argv)
{
    static struct show_request request = {.limit = SIZE_MAX};
    read_show_options(&request, argc, argv);

    statreg_snapshot *snapshot = read_input(argv[optind], NULL, NULL);
    int status = snapshot ? show(snapshot, &request) : EXIT_TROUBLE;
    statreg_snapshot_free(snapshot);
    return status;
}
