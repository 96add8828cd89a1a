/* statreg list */
#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include <statreg/format.h>

#include "commands/command.h"
#include "common/arguments.h"
#include "common/clock.h"
#include "common/live_files.h"
#include "common/message.h"

static const char list_help[] =
    "Usage: statreg list [DIRECTORY]...\n"
    "List the processes that have live files in each DIRECTORY. Without one, list\n"
    "those in $STATREG_LIVE, and every running process whose file you may read.\n"
    "\n"
    "  -h, --help             print this\n";

struct process_table {
    struct statreg_live_info *rows; /* with copies of their strings */
    size_t count;
};

static bool add_process_row(void *context, statreg_live *live, const struct statreg_live_info *info)
{
    struct process_table *table = context;
    (void)live;
    if ((table->count & (table->count - 1)) == 0)
        table->rows =
            allocated(reallocarray(table->rows, 2 * table->count + 1, sizeof *table->rows));
    struct statreg_live_info *row = &table->rows[table->count++];
    *row = *info;
    row->path = allocated(strdup(info->path));
    row->command = allocated(strdup(info->command));
    return true;
}

/* Most processes have no file, or are another user's, and neither is worth a word. */
static bool add_running(struct process_table *table)
{
    DIR *processes = opendir("/proc");
    if (!processes)
        return complain("cannot list /proc: %s", strerror(errno));
    for (const struct dirent *entry; (entry = readdir(processes));) {
        int pid = (int)strtol(entry->d_name, NULL, 10);
        statreg_live *live = pid > 0 ? statreg_live_open_process(pid) : NULL;
        struct statreg_live_info info;
        if (live && statreg_live_get_info(live, &info) == 0)
            add_process_row(table, live, &info);
        statreg_live_close(live);
    }
    closedir(processes);
    return true;
}

/* Oldest first. One file has one name, by whichever path it was reached. */
static int compare_rows(const void *left, const void *right)
{
    const struct statreg_live_info *a = left, *b = right;
    if (a->start_ns != b->start_ns)
        return a->start_ns < b->start_ns ? -1 : 1;
    return strcmp(basename(a->path), basename(b->path));
}

static void print_row(const struct statreg_live_info *info, size_t command_width)
{
    char *age = duration_text(MAX(seconds_on(CLOCK_REALTIME) - (double)info->start_ns / 1e9, 0));
    printf("%7d  %-6s  %9s  %7zu  ", info->pid, info->alive ? "living" : "dead", age, info->keys);
    free(age);
    size_t width = statreg_write_text(info->command, stdout);
    printf("%*s  ", (int)(command_width - MIN(width, command_width)), "");
    statreg_write_text(info->path, stdout);
    puts(info->incomplete ? " (incomplete)" : "");
}

static void print_table(const struct process_table *table)
{
    enum {
        WIDEST_COMMAND = 40 /* a longer one pushes only its own path aside */
    };
    size_t width = strlen("command");
    for (size_t i = 0; i < table->count; i++)
        width = MAX(width, statreg_write_text(table->rows[i].command, NULL));
    width = MIN(width, WIDEST_COMMAND);

    printf("%7s  %-6s  %9s  %7s  %-*s  file\n", "pid", "state", "age", "keys", (int)width,
           "command");
    for (size_t i = 0; i < table->count; i++)
        if (i == 0 || compare_rows(&table->rows[i - 1], &table->rows[i]) != 0)
            print_row(&table->rows[i], width);
}

int list_main(int argc, char **argv)
{
    read_no_options(argc, argv, list_help);
    const char *usual = getenv("STATREG_LIVE");
    struct process_table table = {0};
    bool listed = optind < argc || add_running(&table);

    if (optind == argc && usual && *usual)
        listed &= each_live_file_in(usual, add_process_row, &table);
    for (int i = optind; i < argc; i++)
        listed &= each_live_file_in(argv[i], add_process_row, &table);
    if (table.count > 0)
        qsort(table.rows, table.count, sizeof *table.rows, compare_rows);
    if (table.count > 0 || listed)
        print_table(&table);
    for (size_t i = 0; i < table.count; i++) {
        free((char *)table.rows[i].path);
        free((char *)table.rows[i].command);
    }
    free(table.rows);
    return listed ? EXIT_SUCCESS : EXIT_TROUBLE;
}
