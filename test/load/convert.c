/* Usage: convert FILE [timers]. Writes the file's total as a snapshot, or as a timer file. */
#include <statreg/load.h>
#include <statreg/statreg.h>

int main(int argc, char **argv)
{
    statreg_snapshot *snapshot = statreg_snapshot_new();
    const char *warning = NULL;
    bool failed =
        argc < 2 || statreg_load(argv[1], NULL, snapshot, &warning) ||
        statreg_snapshot_write(snapshot, argc > 2 ? STATREG_TIMERS_JSON : STATREG_JSON, stdout);

    if (failed || warning)
        fprintf(stderr, "%s\n", failed ? statreg_last_error() : warning);
    statreg_snapshot_free(snapshot);
    return failed;
}
