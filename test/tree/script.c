/*
 * Runs its arguments, each a letter and its text, on a clock that only they move. Then it stops a
 * reporter set up by the environment, which writes the reporter's files.
 */
#include <statreg/statreg.h>
#include <stdlib.h>

static uint64_t now_ns;
static statreg_gauge gauge;

static uint64_t read_clock(void *context)
{
    (void)context;
    return now_ns;
}

static int write_snapshot(enum statreg_format format)
{
    statreg_snapshot *snapshot = statreg_snapshot_new();
    bool failed = !snapshot || statreg_publish(statreg_global(), snapshot, 0) ||
                  statreg_snapshot_write(snapshot, format, stdout);
    statreg_snapshot_free(snapshot);
    return failed;
}

static int run_region(const char *label)
{
    static statreg_region region;
    int error = statreg_region_open(&region, statreg_global(), label,
                                    &(struct statreg_options){.warmup = 1});
    statreg_region_record_seconds(&region, 9);
    statreg_region_record_seconds(&region, 1);
    statreg_region_record_seconds(&region, 3);
    statreg_region_add_work(&region, 100);
    return error;
}

static int run(char command, const char *text)
{
    long number = strtol(text, NULL, 10);

    switch (command) {
    case '{':
        statreg_scope_begin(text);
        return 0;
    case '}':
        statreg_scope_end(NULL);
        return 0;
    case '+':
        now_ns += (uint64_t)number * 1000000000;
        return 0;
    case 'G':
        return statreg_gauge_open(&gauge, statreg_global(), text,
                                  &(struct statreg_options){.range = true});
    case '=':
        statreg_gauge_set(&gauge, number);
        return 0;
    case 'M':
        return statreg_set_metadata(text, "replaced") || statreg_set_metadata(text, text);
    case 'R':
        return run_region(text);
    case 'T':
        return statreg_update_stat(
            statreg_global(),
            &(struct statreg_stat){.name = text, .kind = STATREG_TIMER, .sum.low = 1000000000});
    case '0':
        return statreg_profile_reset(statreg_global());
    case 'W':
        return write_snapshot((enum statreg_format)number);
    default:
        return statreg_fail(1, "the command is unknown");
    }
}

int main(int argc, char **argv)
{
    statreg_reporter *reporter = NULL;
    int error = statreg_set_clock(read_clock, NULL);

    for (int i = 1; i < argc && !error; i++)
        error = run(argv[i][0], argv[i] + 1);
    if (error || statreg_reporter_start_from_env(&reporter, statreg_global()) ||
        statreg_reporter_stop(reporter)) {
        fprintf(stderr, "%s\n", statreg_last_error());
        return 1;
    }
    return 0;
}
