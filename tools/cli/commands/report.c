/* statreg report */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "commands/command.h"
#include "common/arguments.h"
#include "common/message.h"
#include "common/operand.h"
#include "common/output.h"
#include "html/interval.h"
#include "html/page.h"

static const char report_help[] =
    "Usage: statreg report [OPTION]... FILE\n"
    "Write one self-contained HTML page: tables, histograms, a flame graph and,\n"
    "from a log, plots over time.\n"
    "\n"
    "  -b, --baseline=FILE    compare with the total of this other run\n"
    "  -o, --output=PAGE      the file to write; the default is standard output\n"
    "  -t, --title=TEXT       the page's title; the default is the name of FILE\n" FILTER_HELP
    "  -h, --help             print this\n";

struct report_request {
    const char *input, *baseline, *output, *title;
    struct filter filter;
};

struct replay {
    const struct filter *filter;
    struct periods *periods;
    statreg_snapshot *chosen, *before, *interval;
    size_t snapshots;
};

static void read_report_options(struct report_request *request, int argc, char **argv)
{
    static const struct option options[] = {
        {"baseline", required_argument, NULL, 'b'}, {"output", required_argument, NULL, 'o'},
        {"title", required_argument, NULL, 't'},    {"key", required_argument, NULL, 'k'},
        {"help", no_argument, NULL, 'h'},           {0},
    };
    for (int option;
         (option = next_option(argc, argv, ":b:o:t:k:h", options, report_help)) != -1;) {
        if (option == 'o')
            request->output = strcmp(optarg, "-") == 0 ? NULL : optarg;
        else if (option == 'b')
            request->baseline = optarg;
        else if (option == 't')
            request->title = optarg;
        else
            filter_add(&request->filter, optarg);
    }
    expect_operands(argc, argv, 1, 1, "file");
    request->input = argv[optind];
    if (!request->output && isatty(STDOUT_FILENO))
        usage_error("a page is not for a terminal: name a file with --output");
    expect_output(request->output, request->input);
    if (!request->baseline)
        return;
    if (strcmp(request->baseline, "-") == 0 && strcmp(request->input, "-") == 0)
        usage_error("only one of the runs can come from standard input");
    expect_output(request->output, request->baseline);
}

static int replay_snapshot(void *context, const statreg_snapshot *snapshot)
{
    struct replay *replay = context;
    expect_success(statreg_snapshot_copy(replay->chosen, snapshot));
    filter_snapshot(replay->filter, replay->chosen);
    find_interval(replay->interval, replay->chosen, replay->before);
    periods_add(replay->periods, replay->interval);
    statreg_snapshot_swap(replay->chosen, replay->before);
    replay->snapshots++;
    return 0;
}

/* A page gets passed on, so it does not tell where its input was kept. */
static const char *default_title(const char *input)
{
    const char *name = operand_name(input);
    return *basename(name) ? basename(name) : name;
}

static int put_page(const void *page, FILE *stream)
{
    return write_page(page, stream);
}

static int write_report(const struct report_request *request, const struct replay *replay,
                        const statreg_snapshot *total)
{
    struct page baseline = {0};
    statreg_snapshot *old_total = NULL;
    if (request->baseline) {
        if (!(old_total = read_input(request->baseline, NULL, NULL)))
            return EXIT_TROUBLE;
        filter_snapshot(&request->filter, old_total);
        baseline = (struct page){.title = default_title(request->baseline), .total = old_total};
    }
    const struct page page = {
        .title = request->title ? request->title : default_title(request->input),
        .total = total,
        .snapshots = replay->snapshots,
        .periods = replay->periods,
        .baseline = old_total ? &baseline : NULL,
    };
    periods_finish(replay->periods, statreg_snapshot_count(total));
    int status = write_status(request->output, write_through(request->output, put_page, &page));
    statreg_snapshot_free(old_total);
    return status;
}

int report_main(int argc, char **argv)
{
    static struct report_request request;
    read_report_options(&request, argc, argv);

    struct replay replay = {
        .filter = &request.filter,
        .periods = periods_new(),
        .interval = allocated(statreg_snapshot_new()),
        .chosen = allocated(statreg_snapshot_new()),
        .before = allocated(statreg_snapshot_new()),
    };
    statreg_snapshot *total = read_input(request.input, replay_snapshot, &replay);
    if (total)
        filter_snapshot(&request.filter, total);
    int status = total ? write_report(&request, &replay, total) : EXIT_TROUBLE;

    statreg_snapshot_free(total);
    statreg_snapshot_free(replay.before);
    statreg_snapshot_free(replay.chosen);
    statreg_snapshot_free(replay.interval);
    periods_free(replay.periods);
    return status;
}
