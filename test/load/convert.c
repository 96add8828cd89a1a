/* load-convert FILE: writes the file's total as a JSON snapshot, in the environment's locale. */
#include <err.h>
#include <locale.h>
#include <stdlib.h>

#include <statreg/load.h>
#include <statreg/statreg.h>

int main(int argc, char **argv)
{
    if (argc != 2)
        errx(2, "name one file");
    if (getenv("LOCPATH") && !setlocale(LC_ALL, ""))
        errx(2, "the locale is missing");

    statreg_snapshot *snapshot = statreg_snapshot_new();
    const char *warning = NULL;
    bool failed = statreg_load(argv[1], NULL, snapshot, &warning) ||
                  statreg_snapshot_write(snapshot, STATREG_JSON, stdout);
    if (failed || warning)
        warnx("%s", failed ? statreg_last_error() : warning);
    statreg_snapshot_free(snapshot);
    return failed;
}
