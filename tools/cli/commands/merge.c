/* statreg merge */
#include <limits.h>

#include <statreg/format.h>

#include "commands/command.h"
#include "common/arguments.h"
#include "common/gauges.h"
#include "common/message.h"
#include "common/operand.h"
#include "common/total.h"

/* clang-format off */
static const char merge_help[] =
    "Usage: statreg merge [OPTION]... FILE...\n"
    "Add snapshots up exactly, and write the result as JSON to standard output.\n"
    "\n"
    FILTER_HELP
    GAUGES_HELP("last")
    "  -h, --help             print this\n";
/* clang-format on */

struct merge_request {
    struct filter filter;
    struct gauge_rules gauges;
};

static void read_merge_options(struct merge_request *request, int argc, char **argv)
{
    static const struct option options[] = {
        {"key", required_argument, NULL, 'k'},
        {"gauges", required_argument, NULL, 'g'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    for (int option; (option = next_option(argc, argv, ":k:g:h", options, merge_help)) != -1;) {
        if (option == 'k')
            filter_add(&request->filter, optarg);
        else
            gauges_argument(&request->gauges, optarg);
    }
    expect_operands(argc, argv, 1, INT_MAX, "file");
    expect_one_standard_input(argv + optind, argc - optind);
}

static bool add_input(statreg_sum *total, const char *operand, const struct filter *filter)
{
    statreg_snapshot *snapshot = read_input(operand, NULL, NULL);
    if (!snapshot)
        return false;
    filter_snapshot(filter, snapshot);
    int left_out = statreg_sum_add(total, operand_name(operand), snapshot);
    expect_success(left_out < 0);
    statreg_snapshot_free(snapshot);
    return left_out == 0;
}

int merge_main(int argc, char **argv)
{
    static struct merge_request request = {.gauges.usual = GAUGES_LAST};
    read_merge_options(&request, argc, argv);

    struct statreg_sum_options options = gauges_options(&request.gauges);
    statreg_sum *total = total_new(&options);
    bool added = true;
    for (int i = optind; i < argc && added; i++)
        added = add_input(total, argv[i], &request.filter);
    statreg_snapshot *sum = allocated(statreg_snapshot_new());
    expect_success(statreg_sum_finish(total, sum));
    statreg_sum_free(total);
    int status = added ? write_status(NULL, statreg_snapshot_write(sum, STATREG_JSON, stdout))
                       : EXIT_TROUBLE;
    statreg_snapshot_free(sum);
    return status;
}
