/* statreg record */
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <statreg/format.h>

#include "commands/command.h"
#include "common/arguments.h"
#include "common/clock.h"
#include "common/message.h"

/* clang-format off */
static const char record_help[] =
    "Usage: statreg record [OPTION]... SOURCE\n"
    "Write the totals of a pid, a live file, a directory or a URL to standard\n"
    "output as JSON Lines, until the process ends or SIGINT or SIGTERM comes.\n"
    "\n"
    "  -i, --interval=SECONDS write a line this often; the default is 1\n"
    "  -n, --count=N          stop after N lines\n"
    FILTER_HELP
    "  -h, --help             print this\n";
/* clang-format on */

struct recording {
    double interval;
    long count;
    struct filter filter;

    statreg_log *log;
    statreg_snapshot *snapshot;
    long lines;
    char *trouble; /* of the last reading */
};

static void read_record_options(struct recording *recording, int argc, char **argv)
{
    static const struct option options[] = {
        {"interval", required_argument, NULL, 'i'},
        {"count", required_argument, NULL, 'n'},
        {"key", required_argument, NULL, 'k'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    for (int option; (option = next_option(argc, argv, ":i:n:k:h", options, record_help)) != -1;) {
        if (option == 'i')
            recording->interval = real_argument("--interval", optarg, 0.01, 86400);
        else if (option == 'n')
            recording->count = whole_argument("--count", optarg, 1, LONG_MAX);
        else
            filter_add(&recording->filter, optarg);
    }
    expect_operands(argc, argv, 1, 1, "source");
}

/* It is said when it changes, and not at every line. */
static void tell_trouble(struct recording *recording, const char *trouble)
{
    if (trouble && (!recording->trouble || strcmp(trouble, recording->trouble) != 0))
        complain("warning: %s", trouble);
    free(recording->trouble);
    recording->trouble = trouble ? allocated(strdup(trouble)) : NULL;
}

/* Once it is under way, it outlasts a source that is away. It also waits for a first worker. */
static int record_line(struct recording *recording)
{
    int error = statreg_log_total(recording->log, recording->snapshot, NULL, NULL);
    if (error && error != -EISDIR && recording->lines == 0) {
        complain("%s", statreg_last_error());
        return EXIT_TROUBLE;
    }
    tell_trouble(recording, error ? statreg_last_error() : statreg_log_warning(recording->log));
    if (error)
        return EXIT_SUCCESS;
    filter_snapshot(&recording->filter, recording->snapshot);
    recording->lines++;
    return finish_output(
        write_status(NULL, statreg_snapshot_write(recording->snapshot, STATREG_JSON, stdout)));
}

/* A signal brings the next line forward, and makes it the last. */
static int record(struct recording *recording)
{
    sigset_t signals = hold_stop_signals();
    double due = seconds_on(CLOCK_MONOTONIC);

    for (bool goes_on = true;;) {
        int status = record_line(recording);
        if (status != EXIT_SUCCESS || !goes_on || recording->lines == recording->count ||
            statreg_log_has_ended(recording->log))
            return status;
        double now = seconds_on(CLOCK_MONOTONIC);
        due = fmax(due + recording->interval, now);
        goes_on = rest_unless_signalled(due - now, &signals);
    }
}

int record_main(int argc, char **argv)
{
    static struct recording recording = {.interval = 1, .count = LONG_MAX};
    read_record_options(&recording, argc, argv);

    int status = EXIT_TROUBLE;
    recording.snapshot = allocated(statreg_snapshot_new());
    if (statreg_source_type_of(argv[optind]) == STATREG_SOURCE_TEXT)
        complain("%s is not a pid, a live file, a directory or a URL", argv[optind]);
    else if (!(recording.log = statreg_log_open(argv[optind], NULL)))
        complain("%s", statreg_last_error());
    else
        status = record(&recording);
    statreg_log_close(recording.log);
    statreg_snapshot_free(recording.snapshot);
    return status;
}
