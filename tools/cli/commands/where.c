/* statreg where */
#include <stdlib.h>

#include <statreg/format.h>

#include "commands/command.h"
#include "common/arguments.h"
#include "common/clock.h"
#include "common/live_files.h"
#include "common/message.h"

static const char where_help[] =
    "Usage: statreg where SOURCE\n"
    "Print the scopes that each thread is in, and how long they have been open.\n"
    "SOURCE is a pid, a live file or a directory of them.\n"
    "\n"
    "  -h, --help             print this\n";

static int print_scope(void *any, const struct statreg_open_scope *scope)
{
    *(bool *)any = true;
    if (scope->depth == 0) {
        printf("  thread %u%s", scope->thread, scope->thread_name ? " " : "");
        statreg_write_text(scope->thread_name ? scope->thread_name : "", stdout);
        putchar('\n');
    }
    char *open = duration_text((double)scope->open_ns / 1e9);
    printf("  %10s  %*s", open, 2 * (int)scope->depth, "");
    free(open);
    statreg_write_text(scope->name, stdout);
    putchar('\n');
    return 0;
}

static bool print_process(void *unused, statreg_live *live, const struct statreg_live_info *info)
{
    bool any = false;
    (void)unused;
    printf("process %d, %s: ", info->pid, info->alive ? "living" : "dead");
    statreg_write_text(info->command, stdout);
    putchar('\n');
    if (statreg_live_each_scope(live, print_scope, &any) != 0)
        return complain("%s", statreg_last_error());
    if (!any)
        puts("  no scope is open");
    warn_if_incomplete(info);
    return true;
}

int where_main(int argc, char **argv)
{
    read_no_options(argc, argv, where_help);
    expect_operands(argc, argv, 1, 1, "source");
    return each_live_file(argv[optind], print_process, NULL) ? EXIT_SUCCESS : EXIT_TROUBLE;
}
