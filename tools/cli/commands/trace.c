/* statreg trace */
#include <stdlib.h>
#include <string.h>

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

static int write_trace(const void *capture, FILE *stream)
{
    return statreg_capture_write(capture, stream);
}

int trace_main(int argc, char **argv)
{
    static const struct option options[] = {
        {"output", required_argument, NULL, 'o'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    const char *output = NULL;
    while (next_option(argc, argv, ":o:h", options, trace_help) != -1)
        output = strcmp(optarg, "-") == 0 ? NULL : optarg;
    expect_operands(argc, argv, 1, 1, "source");
    expect_output(output, argv[optind]);

    struct choice choice = {.chosen = allocated(statreg_capture_new()),
                            .spare = allocated(statreg_capture_new())};
    int status = EXIT_TROUBLE;
    if (each_live_file(argv[optind], take_events, &choice)) {
        if (!choice.path)
            complain("warning: %s has no events; has it called statreg_trace_start?", argv[optind]);
        status = write_status(output, write_through(output, write_trace, choice.chosen));
    }
    statreg_capture_free(choice.chosen);
    statreg_capture_free(choice.spare);
    free(choice.path);
    return status;
}
