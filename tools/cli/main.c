/* Picks the command. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <statreg/live.h>

#include "commands/command.h"
#include "common/arguments.h"
#include "common/message.h"

static const struct command {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary;
} commands[] = {
    {"show", show_main, "print a snapshot as a table, or in another format"},
    {"top", top_main, "follow a running program in the terminal"},
    {"report", report_main, "write one HTML page, with plots and a flame graph"},
    {"diff", diff_main, "list what changed between two runs, and fail past a threshold"},
    {"merge", merge_main, "add snapshots up exactly"},
    {"serve", serve_main, "serve the total of a directory of workers to Prometheus"},
    {"fold", fold_main, "replace the files of workers that have ended with their total"},
    {"list", list_main, "list the processes that have live files"},
    {"where", where_main, "print the scopes that a process's threads are in"},
    {"trace", trace_main, "write a process's last events as a trace"},
    {"record", record_main, "write a process's totals to a log at an interval"},
    {"run", run_main, "run a program, and print its stats however it ends"},
    {NULL, NULL, NULL},
};

/* The command is no worker of the directory that its user's environment names. */
const char *statreg_choose_live_directory(const char *from_environment)
{
    (void)from_environment;
    return NULL;
}

static int print_help(void)
{
    puts("Usage: statreg COMMAND [OPTION]... [FILE]...\n"
         "Read the stats of programs that use the statreg library.\n"
         "\n"
         "Commands:");
    for (const struct command *command = commands; command->name; command++)
        printf("  %-8s%s\n", command->name, command->summary);
    puts("\n"
         "Options:\n"
         "  -h, --help     print this, or after a command its options\n"
         "  -V, --version  print the version\n"
         "\n"
         "A FILE is a JSON snapshot, a JSON Lines log, an ML-Agents timer file, a\n"
         "live file, the pid of a process that has one, a directory of workers, the URL\n"
         "of a /metrics.json, or - for standard input. See also: man statreg");
    return EXIT_SUCCESS;
}

static const struct command *find_command(const char *name)
{
    for (const struct command *command = commands; command->name; command++)
        if (strcmp(name, command->name) == 0)
            return command;
    usage_error("there is no command '%s'", name);
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {
        {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'V'},
        {0},
    };
    switch (next_option(argc, argv, "+:hV", options, NULL)) {
    case 'h':
        return print_help();
    case 'V':
        printf("statreg %s\n", statreg_version());
        return EXIT_SUCCESS;
    }
    if (optind == argc)
        usage_error("a command is missing");

    int first = optind;
    const struct command *command = find_command(argv[first]);
    start_arguments(command->name);
    return command->run(argc - first, argv + first);
}

/*
 * A closed stream's number would go to the next file or socket, and its text with it. What holds
 * the number is open the wrong way round, so that using the stream still fails.
 */
static void hold_closed_streams(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0 &&
            open("/dev/null", (fd ? O_RDONLY : O_WRONLY) | O_CLOEXEC) != fd)
            exit(EXIT_TROUBLE);
}

int main(int argc, char **argv)
{
    ignore_write_signals();
    hold_closed_streams();
    setlinebuf(stderr); /* so that a message stays whole in a log that others write too */
    return finish_output(run(argc, argv));
}
