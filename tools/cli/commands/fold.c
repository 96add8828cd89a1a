/* statreg fold */
#include <stdlib.h>

#include "commands/command.h"
#include "common/arguments.h"
#include "common/message.h"
#include "common/total.h"

static const char fold_help[] =
    "Usage: statreg fold DIRECTORY\n"
    "Move the figures of the workers that have ended into the directory's archive,\n"
    "and remove their files, as serve does. Counts and samples keep their totals.\n"
    "\n"
    "  -h, --help             print this\n";

int fold_main(int argc, char **argv)
{
    read_no_options(argc, argv, fold_help);
    expect_operands(argc, argv, 1, 1, "directory");

    struct statreg_worker_counts counts;
    bool read = read_workers(argv[optind], NULL, STATREG_FOLD_ALWAYS, NULL, &counts);
    return read && !counts.unfolded && !counts.damaged ? EXIT_SUCCESS : EXIT_TROUBLE;
}
