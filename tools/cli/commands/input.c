#include <string.h>

#include "commands/command.h"
#include "common/message.h"
#include "common/operand.h"
#include "common/total.h"

/* `stream` is NULL for a source that is not text. */
static bool read_log(const char *name, FILE *stream, statreg_snapshot *total,
                     statreg_log_visitor *visit, void *context)
{
    statreg_log *log = statreg_log_open(name, stream);
    bool whole = (log && statreg_log_total(log, total, visit, context) == 0) ||
                 complain("%s", statreg_last_error());
    if (whole && statreg_log_warning(log))
        complain("warning: %s", statreg_log_warning(log));
    statreg_log_close(log);
    if (stream)
        fclose(stream);
    return whole;
}

static bool read_directory(const char *path, statreg_snapshot *total)
{
    struct statreg_worker_counts counts;
    return read_workers(path, NULL, STATREG_FOLD_NEVER, total, &counts) &&
           (counts.added || complain("%s holds no live file, and no report from a worker", path));
}

statreg_snapshot *read_input(const char *operand, statreg_log_visitor *visit, void *context)
{
    statreg_snapshot *total = allocated(statreg_snapshot_new());
    const char *name = operand_name(operand);
    struct opened opened;
    int error = open_operand(operand, true, &opened);
    if (error)
        complain("%s: %s", name, strerror(-error));
    else if (opened.type == STATREG_SOURCE_DIRECTORY
                 ? read_directory(operand, total)
                 : read_log(name, opened.stream, total, visit, context))
        return total;
    statreg_snapshot_free(total);
    return NULL;
}
