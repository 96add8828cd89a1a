/* statreg trace */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "commands/command.h"
#include "common/arguments.h"
#include "common/live_files.h"
#include "common/message.h"
#include "common/output.h"

static const char trace_help[] =
    "Usage: statreg trace [OPTION]... SOURCE\n"
    "Write the events in a process's flight recorder as a trace for Perfetto.\n"
    "SOURCE is a pid, a live file, or a directory where one process has events.\n"
    "\n"
    "      --from=SECONDS     leave out what ended earlier than this after the first\n"
    "                         event; a negative time counts back from the last\n"
    "      --to=SECONDS       likewise, leave out what began later\n"
    "  -o, --output=FILE      the file to write; the default is standard output\n"
    "  -h, --help             print this\n";

struct choice {
    statreg_capture *chosen, *spare;
    char *path; /* of the file whose events were chosen, or NULL */
};

static bool take_events(void *context, statreg_live *live, const struct statreg_live_info *info)
{
    struct choice *choice = context;
    statreg_capture *capture = choice->path ? choice->spare : choice->chosen;

    if (statreg_live_capture(live, capture) != 0)
        return complain("%s", statreg_last_error());
    warn_if_incomplete(info);
    if (statreg_capture_count(capture) == 0)
        return true;
    if (choice->path)
        return complain("both %s and %s have events; name one of them", choice->path, info->path);
    choice->path = allocated(strdup(info->path));
    return true;
}

struct extent {
    uint64_t first, last;
};

static void widen_extent(struct extent *extent, const struct statreg_event *event)
{
    uint64_t ns = event->type == STATREG_EVENT_COUNTER ? 0 : event->duration_ns;
    extent->first = MIN(extent->first, event->time_ns);
    extent->last = MAX(extent->last, event->time_ns + ns);
}

static __int128_t time_in_extent(struct extent extent, double seconds)
{
    return (__int128_t)(seconds < 0 ? extent.last : extent.first) + llround(seconds * 1e9);
}

static bool limit_capture(statreg_capture *capture, double from, double to)
{
    struct extent extent = {UINT64_MAX, 0};
    const struct statreg_event *event;
    for (size_t i = 0; (event = statreg_capture_at(capture, i)); i++)
        widen_extent(&extent, event);
    for (size_t i = 0; (event = statreg_capture_unfinished(capture, i)); i++)
        widen_extent(&extent, event);
    if (extent.first > extent.last)
        return true;

    __int128_t from_ns = MAX(time_in_extent(extent, from), extent.first);
    __int128_t to_ns = isinf(to) ? extent.last : MIN(time_in_extent(extent, to), extent.last);
    if (from_ns > to_ns)
        return complain("--from and --to leave nothing of a trace that lasts %.9g seconds",
                        (double)(extent.last - extent.first) / 1e9);
    return statreg_capture_limit(capture, (uint64_t)from_ns, (uint64_t)to_ns) == 0 ||
           complain("%s", statreg_last_error());
}

static int write_trace(const void *capture, FILE *stream)
{
    return statreg_capture_write(capture, stream);
}

int trace_main(int argc, char **argv)
{
    static const struct option options[] = {
        {"from", required_argument, NULL, 'f'},
        {"to", required_argument, NULL, 't'},
        {"output", required_argument, NULL, 'o'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    const char *output = NULL;
    double from = 0, to = INFINITY;
    for (int option; (option = next_option(argc, argv, ":o:h", options, trace_help)) != -1;) {
        if (option == 'f')
            from = real_argument("--from", optarg, -1e9, 1e9);
        else if (option == 't')
            to = real_argument("--to", optarg, -1e9, 1e9);
        else
            output = strcmp(optarg, "-") == 0 ? NULL : optarg;
    }
    expect_operands(argc, argv, 1, 1, "source");
    expect_output(output, argv[optind]);

    struct choice choice = {.chosen = allocated(statreg_capture_new()),
                            .spare = allocated(statreg_capture_new())};
    int status = EXIT_TROUBLE;
    if (each_live_file(argv[optind], take_events, &choice) &&
        limit_capture(choice.chosen, from, to)) {
        if (!choice.path)
            complain("warning: %s has no events; has it called statreg_trace_start?", argv[optind]);
        status = write_status(output, write_through(output, write_trace, choice.chosen));
    }
    statreg_capture_free(choice.chosen);
    statreg_capture_free(choice.spare);
    free(choice.path);
    return status;
}
