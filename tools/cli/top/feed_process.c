/* One process, through its live file or its server. It has new totals whenever it is asked. */
#include "common/message.h"
#include "top/source.h"

/* Gives 0 or -errno. After a failure, the operand is opened anew. */
static int read_totals(struct followed_process *process, statreg_snapshot *out)
{
    if (!process->log && !(process->log = statreg_log_open(process->operand, NULL)))
        return statreg_last_error_code();
    int error = statreg_log_total(process->log, out, NULL, NULL);
    /* A URL may serve a log of intervals, whose total is no new interval each time it is read. */
    struct statreg_snapshot_info info = *statreg_snapshot_get_info(out);
    info.reset = false;
    statreg_snapshot_set_info(out, &info);
    return error;
}

void follow_process(struct followed_process *process, struct findings *findings)
{
    if (statreg_log_has_ended(process->log) || !is_time_to_ask(&process->asked))
        return;
    statreg_snapshot *now = allocated(statreg_snapshot_new());
    int error = read_totals(process, now);
    if (error) {
        findings_set_condition(findings, error == -ENOENT ? MISSING : UNREADABLE,
                               statreg_last_error());
        statreg_log_close(process->log);
        process->log = NULL;
    } else {
        bool ended = statreg_log_has_ended(process->log);
        const char *warning = statreg_log_warning(process->log);
        findings_add_counts(findings, now, findings->total, false);
        recent_advance(findings->recent, now);
        statreg_snapshot_swap(now, findings->total);
        findings->total_is_new = true;
        findings_set_condition(findings, ended ? ALL_ENDED : UP_TO_DATE,
                               warning ? warning
                               : ended ? "the process has ended"
                                       : "");
    }
    findings->status.living = 0;
    statreg_snapshot_free(now);
}
