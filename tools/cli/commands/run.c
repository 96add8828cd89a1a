/* statreg run */
#include <ftw.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <statreg/format.h>

#include "commands/command.h"
#include "common/arguments.h"
#include "common/message.h"
#include "common/output.h"
#include "common/total.h"

/* clang-format off */
static const char run_help[] =
    "Usage: statreg run [OPTION]... [--] PROGRAM [ARGUMENT]...\n"
    "Run a program with a live file, and print its stats however it ends. The exit\n"
    "status is the program's, or 128 plus the number of the signal that ended it.\n"
    "\n"
    "  -f, --format=FORMAT    as for show; the default is table\n"
    "  -o, --output=FILE      the file to write; the default is standard output\n"
    FILTER_HELP
    "  -h, --help             print this\n";
/* clang-format on */

/* As a shell has them. */
enum {
    EXIT_CANNOT_RUN = 126,
    EXIT_NOT_FOUND = 127,
    EXIT_SIGNALLED = 128,
};

struct run_request {
    enum statreg_format format;
    const char *output;
    struct filter filter;
    statreg_snapshot *total;
};

static void read_run_options(struct run_request *request, int argc, char **argv)
{
    static const struct option options[] = {
        {"format", required_argument, NULL, 'f'},
        {"output", required_argument, NULL, 'o'},
        {"key", required_argument, NULL, 'k'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    for (int option; (option = next_option(argc, argv, "+:f:o:k:h", options, run_help)) != -1;) {
        if (option == 'f')
            request->format = format_argument(optarg);
        else if (option == 'o')
            request->output = strcmp(optarg, "-") == 0 ? NULL : optarg;
        else
            filter_add(&request->filter, optarg);
    }
    expect_operands(argc, argv, 1, argc, "program");
    expect_output(request->output, argv[optind]);
}

/* The path is absolute, for a program that changes its directory and then starts another. */
static char *make_directory(void)
{
    const char *parent = getenv("TMPDIR");
    if (!parent || !*parent)
        parent = P_tmpdir;
    char *pattern = text_of("%s/statreg-XXXXXX", parent);
    char *path = mkdtemp(pattern) ? allocated(realpath(pattern, NULL)) : NULL;
    if (!path)
        complain("cannot make a directory in %s: %s", parent, strerror(errno));
    free(pattern);
    return path;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *position)
{
    (void)status;
    (void)type;
    (void)position;
    if (remove(path) != 0 && errno != ENOENT)
        complain("warning: cannot remove %s: %s", path, strerror(errno));
    return 0;
}

/* What the terminal sends reaches the program by itself, but for a hangup. */
static int await_end(pid_t child, const sigset_t *signals)
{
    int status;
    for (siginfo_t signal; waitpid(child, &status, WNOHANG) != child;)
        if (sigwaitinfo(signals, &signal) > 0 && signal.si_signo != SIGCHLD &&
            (signal.si_code != SI_KERNEL || signal.si_signo == SIGHUP))
            kill(child, signal.si_signo);
    if (WIFEXITED(status))
        return WEXITSTATUS(status);
    complain("the program was ended by signal %d (%s)", WTERMSIG(status),
             strsignal(WTERMSIG(status)));
    return EXIT_SIGNALLED + WTERMSIG(status);
}

/* The program starts with the signals as this command found them. Ours stay blocked to the end. */
static int run_program(char **arguments, const char *directory)
{
    static const int awaited[] = {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    sigset_t signals, before;
    sigemptyset(&signals);
    for (size_t i = 0; i < sizeof awaited / sizeof *awaited; i++)
        sigaddset(&signals, awaited[i]);
    sigprocmask(SIG_BLOCK, &signals, &before);
    sighandler_t on_child = signal(SIGCHLD, SIG_DFL);

    expect_success(setenv("STATREG_LIVE", directory, 1));
    pid_t child = fork();
    if (child > 0)
        return await_end(child, &signals);
    if (child == 0) {
        signal(SIGCHLD, on_child);
        restore_write_signals();
        sigprocmask(SIG_SETMASK, &before, NULL);
        execvp(*arguments, arguments);
    }
    int error = errno;
    complain("cannot run %s: %s", *arguments, strerror(error));
    if (child == 0)
        _exit(error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
    return EXIT_CANNOT_RUN;
}

static int write_total(const void *context, FILE *stream)
{
    const struct run_request *request = context;
    return statreg_snapshot_write(request->total, request->format, stream);
}

int run_main(int argc, char **argv)
{
    static struct run_request request;
    read_run_options(&request, argc, argv);
    char *directory = make_directory();
    if (!directory)
        return EXIT_TROUBLE;
    int status = run_program(argv + optind, directory);

    struct statreg_worker_counts counts;
    request.total = allocated(statreg_snapshot_new());
    bool printed = read_workers(directory, NULL, STATREG_FOLD_NEVER, request.total, &counts);
    nftw(directory, remove_entry, 4, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
    if (printed && counts.living)
        complain("warning: %zu of the program's processes still run", counts.living);
    if (printed && counts.added) {
        filter_snapshot(&request.filter, request.total);
        printed = finish_output(write_status(
                      request.output, write_through(request.output, write_total, &request))) == 0;
        clearerr(stdout); /* that has been told, and must not hide the program's status */
    } else if (printed && status != EXIT_CANNOT_RUN && status != EXIT_NOT_FOUND) {
        complain("warning: %s made no live file; does it use statreg 1.1 or later?", argv[optind]);
    }
    statreg_snapshot_free(request.total);
    free(directory);
    return printed || status ? status : EXIT_TROUBLE;
}
