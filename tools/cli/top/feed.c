#include "top/feed.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>

#include "common/message.h"
#include "common/operand.h"
#include "top/source.h"

/* In seconds. Between these, the thread rests for as long as it has worked. */
static const double shortest_rest = 0.1, longest_rest = 1;

/* The thread's own. */
static struct {
    const char *operand;
    struct filter filter;
    struct followed_file *file;
    struct followed_workers workers;
    struct followed_process process;
    struct findings findings;
} feed;

static struct {
    pthread_mutex_t lock;
    int bell;
    struct status status;
    struct moment *moment;
} mailbox = {.lock = PTHREAD_MUTEX_INITIALIZER};

bool is_time_to_ask(double *asked)
{
    double now = seconds_on(CLOCK_MONOTONIC);
    bool is_time = *asked == 0 || now - *asked >= longest_rest;
    if (is_time)
        *asked = now;
    return is_time;
}

void findings_add_counts(struct findings *findings, const statreg_snapshot *snapshot,
                         const statreg_snapshot *before, bool is_one_run)
{
    /* After a clock is set back, new snapshots would land in old periods and never show. */
    double setback = (double)statreg_snapshot_get_info(before)->time_ns / 1e9 -
                     (double)statreg_snapshot_get_info(snapshot)->time_ns / 1e9;
    if (setback > 1 + findings->status.period)
        findings_forget_history(findings);

    double period = recent_gather(findings->recent, snapshot, before, is_one_run);
    if (period == 0)
        return;
    /* A flush cuts an interval short, so the period is the longest of the last few. */
    findings->periods[findings->period_count++ % PERIODS_REMEMBERED] = period;
    for (size_t i = 0; i < PERIODS_REMEMBERED; i++)
        period = fmax(period, findings->periods[i]);
    findings->status.period = period;
}

void findings_forget_history(struct findings *findings)
{
    recent_free(findings->recent);
    findings->recent = recent_new();
}

void findings_set_condition(struct findings *findings, enum condition condition,
                            const char *message)
{
    findings->status.condition = condition;
    snprintf(findings->status.message, sizeof findings->status.message, "%s", message);
}

static bool writers_have_stopped(const struct findings *findings)
{
    double written = (double)statreg_snapshot_get_info(findings->total)->time_ns / 1e9;
    return findings->status.condition == ALL_ENDED ||
           (findings->status.condition != READING && findings->status.period > 0 &&
            seconds_on(CLOCK_REALTIME) - written > 2 * fmax(findings->status.period, longest_rest));
}

static void post_news(struct findings *findings)
{
    if (writers_have_stopped(findings) && recent_flush(findings->recent, findings->total))
        findings->total_is_new = true;
    struct moment *moment = NULL, *unseen = NULL;
    if (findings->total_is_new)
        moment = moment_new(findings->recent, findings->total, &feed.filter);
    findings->total_is_new = false;

    pthread_mutex_lock(&mailbox.lock);
    mailbox.status = findings->status;
    if (moment) {
        unseen = mailbox.moment;
        mailbox.moment = moment;
    }
    pthread_mutex_unlock(&mailbox.lock);
    eventfd_write(mailbox.bell, 1);
    moment_free(unseen);
}

/* Returns a descriptor on which more can be awaited, or -1. */
static int read_news(struct findings *findings)
{
    if (file_goes_on(feed.file, findings))
        return follow_file(feed.file, findings);
    if (feed.process.log) {
        follow_process(&feed.process, findings);
        return -1;
    }

    struct opened opened;
    int error = open_operand(feed.operand, false, &opened);
    if (error) {
        char *message = text_of("%s: %s", operand_name(feed.operand), strerror(-error));
        findings_set_condition(findings, error == -ENOENT ? MISSING : UNREADABLE, message);
        findings->status.living = 0;
        free(message);
    } else if (opened.type == STATREG_SOURCE_DIRECTORY) {
        follow_workers(&feed.workers, findings);
    } else if (opened.type != STATREG_SOURCE_TEXT) {
        follow_process(&feed.process, findings);
    } else {
        start_file(feed.file, opened.stream);
        return follow_file(feed.file, findings);
    }
    return -1;
}

static void *follow(void *unused)
{
    struct findings *findings = &feed.findings;
    for (;;) {
        double start = seconds_on(CLOCK_MONOTONIC);
        struct pollfd more = {read_news(findings), .events = POLLIN};
        post_news(findings);
        double rest = fmin(fmax(seconds_on(CLOCK_MONOTONIC) - start, shortest_rest), longest_rest);
        if (findings->status.condition != READING)
            poll(&more, 1, (int)(1000 * rest));
    }
    return unused;
}

int feed_start(const char *operand, struct filter filter)
{
    feed.operand = operand;
    feed.filter = filter;
    feed.file = followed_file_new(operand);
    feed.workers.path = feed.process.operand = operand;
    feed.findings.recent = recent_new();
    feed.findings.total = allocated(statreg_snapshot_new());

    if ((mailbox.bell = eventfd(0, EFD_NONBLOCK)) < 0)
        return -errno;
    pthread_t thread;
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    int error = pthread_create(&thread, NULL, follow, NULL);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (error)
        return -error;
    pthread_detach(thread);
    return mailbox.bell;
}

struct moment *feed_take(struct status *status)
{
    eventfd_read(mailbox.bell, &(eventfd_t){0});
    pthread_mutex_lock(&mailbox.lock);
    struct moment *moment = mailbox.moment;
    mailbox.moment = NULL;
    *status = mailbox.status;
    pthread_mutex_unlock(&mailbox.lock);
    return moment;
}
