#include "commands/input.h"

#include "common/arguments.h"
#include "common/message.h"
#include "workers/workers.h"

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
    struct file_counts counts;

    bool added = add_directory(total, path, false, &counts);
    if (added && counts.added == 0)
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
