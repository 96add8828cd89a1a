#include "commands/input.h"

#include <string.h>
#include <sys/stat.h>

#include "common/arguments.h"
#include "common/message.h"
#include "workers/workers.h"

static bool is_standard_input(const char *operand)
{
    return strcmp(operand, "-") == 0;
}

const char *input_name(const char *operand)
{
    return is_standard_input(operand) ? "(standard input)" : operand;
}

bool input_is_directory(const char *operand)
{
    struct stat status;
    return !is_standard_input(operand) && stat(operand, &status) == 0 && S_ISDIR(status.st_mode);
}

void expect_one_standard_input(char *const *operands, int count)
{
    for (int i = 0, uses = 0; i < count; i++)
        if (is_standard_input(operands[i]) && ++uses > 1)
            usage_error("standard input can be read only once");
}

statreg_snapshot *read_log(const char *operand, statreg_log_visitor *visit, void *context)
{
    statreg_snapshot *snapshot = allocated(statreg_snapshot_new());
    statreg_log *log =
        statreg_log_open(input_name(operand), is_standard_input(operand) ? stdin : NULL);
    if (!log || statreg_log_total(log, snapshot, visit, context) != 0) {
        complain("%s", statreg_last_error());
        statreg_snapshot_free(snapshot);
        snapshot = NULL;
    } else if (statreg_log_warning(log)) {
        complain("warning: %s", statreg_log_warning(log));
    }
    statreg_log_close(log);
    return snapshot;
}

static statreg_snapshot *read_directory(const char *path)
{
    static const struct gauge_rules sums;
    struct total *total = total_new(&sums);
    statreg_snapshot *snapshot = NULL;
    struct census census;

    bool added = add_directory(total, path, false, &census);
    if (added && census.reports == 0)
        complain("%s holds no report from a worker", path);
    else if (added)
        total_publish(total, snapshot = allocated(statreg_snapshot_new()));
    total_free(total);
    return snapshot;
}

statreg_snapshot *read_input(const char *operand)
{
    return input_is_directory(operand) ? read_directory(operand) : read_log(operand, NULL, NULL);
}
