/*
 * exposition-keys FORMAT [KIND NAME VALUE UNIT GROUP LABEL]...
 *
 * Gives each stat one value and writes the snapshot. FORMAT is a number of enum statreg_format.
 * UNIT, GROUP and LABEL may be empty; the label's value is "v".
 */
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include <statreg/statreg.h>

static void check(int result)
{
    if (result != 0)
        errx(1, "%s", statreg_last_error());
}

#define UPDATE(type, update)                                                    \
    if (strcmp(kind, #type) == 0) {                                             \
        statreg_##type handle;                                                  \
        check(statreg_##type##_open(&handle, statreg_global(), name, options)); \
        statreg_##type##_##update(&handle, value);                              \
    }

static void record(const char *kind, const char *name, int64_t value,
                   const struct statreg_options *options)
{
    if (strcmp(kind, "process") == 0)
        check(statreg_watch_process(statreg_global()));
    UPDATE(counter, add)
    UPDATE(gauge, set)
    UPDATE(avg, record)
    UPDATE(stddev, record)
    UPDATE(histogram, record)
}

int main(int argc, char **argv)
{
    if (argc % 6 != 2)
        errx(2, "usage: exposition-keys FORMAT [KIND NAME VALUE UNIT GROUP LABEL]...");
    for (char **words = argv + 2; *words; words += 6) {
        const struct statreg_options options = {
            .unit = words[3],
            .group = *words[4] ? words[4] : NULL,
            .field = *words[4] ? strrchr(words[1], '/') + 1 : NULL,
            .labels = &(struct statreg_label){words[5], "v"},
            .label_count = *words[5] ? 1 : 0,
        };
        record(words[0], words[1], strtoll(words[2], NULL, 10), &options);
    }

    statreg_snapshot *snapshot = statreg_snapshot_new();
    check(statreg_publish(statreg_global(), snapshot, 0));
    check(statreg_snapshot_write(snapshot, (enum statreg_format)strtol(argv[1], NULL, 10), stdout));
    statreg_snapshot_free(snapshot);
    return 0;
}
