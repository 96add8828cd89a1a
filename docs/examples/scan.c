/*
 * scan [--json] [DIR]
 *
 * Worker threads read every regular file under DIR and record what they meet. A monitoring thread
 * publishes with reset, shows the rates and adds each interval to the totals. Nothing is lost on
 * the way: scan/files and scan/bytes end up equal to what `find -H DIR -type f` counts.
 *
 * To watch it from outside: STATREG_LIVE=$(mktemp -d) scan /usr >/dev/null 2>&1 & statreg top $!
 */
#include <dirent.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <statreg/statreg.h>

enum {
    WORKERS = 4,
    INTERVAL_US = 100000
};
enum cause {
    DENIED,
    VANISHED,
    OTHER,
    CAUSES
};
static const char *const cause_names[CAUSES] = {"denied", "vanished", "other"};

/* clang-format off */
STAT_GROUP(scan_stats,
    STAT_EXPORTED(files, .help = "Regular files found"),
    STAT_EXPORTED(bytes, .help = "Their total size", .unit = "bytes"),
    STAT_STDDEV_EXPORTED(file_size, .unit = "bytes"),
    STAT_STDDEV_EXPORTED(read_time, .help = "Time to read one file", .unit = "ns"),
    STAT_DETAILED_EXPORTED(errors, .details = cause_names, .detail_count = CAUSES));
/* clang-format on */

static struct scan_stats stats;
static pthread_mutex_t walk_lock = PTHREAD_MUTEX_INITIALIZER; /* for fts; the stats need none */
static atomic_bool workers_done;

static void check(bool ok)
{
    if (!ok)
        errx(1, "%s", statreg_last_error());
}

static void count_error(int error)
{
    enum cause cause = OTHER;
    if (error == EACCES || error == EPERM)
        cause = DENIED;
    else if (error == ENOENT)
        cause = VANISHED;
    STAT_EVENT(stats, errors, 1, cause);
}

/* Walks on to the next regular file that opens, or returns -1 at the end of the tree. */
static int open_next_file(FTS *walk)
{
    const FTSENT *entry;
    while (errno = 0, (entry = fts_read(walk))) {
        if (entry->fts_errno)
            count_error(entry->fts_errno);
        if (entry->fts_info != FTS_F)
            continue;
        STAT_EVENT(stats, files);
        STAT_EVENT(stats, bytes, entry->fts_statp->st_size);
        STAT_EVENT(stats, file_size, entry->fts_statp->st_size);
        /* The flags guard against a file that has just become a link or a FIFO. */
        int fd = open(entry->fts_accpath, O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
        if (fd >= 0)
            return fd;
        count_error(errno);
    }
    if (errno)
        err(1, "cannot walk the tree");
    return -1;
}

static void read_file(int fd)
{
    STAT_DURATION(stats, read_time);
    char buffer[65536];
    ssize_t size;
    while ((size = read(fd, buffer, sizeof buffer)) > 0)
        continue;
    if (size < 0)
        count_error(errno);
}

static void *work(void *walk)
{
    for (;;) {
        pthread_mutex_lock(&walk_lock);
        int fd = open_next_file(walk);
        pthread_mutex_unlock(&walk_lock);
        if (fd < 0)
            return NULL;
        read_file(fd);
        close(fd);
    }
}

static double per_second(const statreg_snapshot *interval, const char *key)
{
    int64_t value;
    check(statreg_snapshot_get(interval, key, &value) == 0);
    return (double)value * 1e9 / (double)statreg_snapshot_get_info(interval)->interval_ns;
}

static void *monitor(void *totals)
{
    statreg_snapshot *interval = statreg_snapshot_new();
    check(interval != NULL);
    for (bool last = false; !last;) {
        usleep(INTERVAL_US);
        last = workers_done; /* read before publishing, so that the last interval has everything */
        check(statreg_publish(statreg_global(), interval, STATREG_RESET) == 0);
        check(statreg_update(totals, interval) == 0);
        /* A terminal shows one line that changes; a log gets a line for each interval. */
        (void)fprintf(stderr, "%9.0f files/s %9.1f MiB/s%c", per_second(interval, "scan/files"),
                      per_second(interval, "scan/bytes") / (1 << 20),
                      !last && isatty(STDERR_FILENO) ? '\r' : '\n');
    }
    statreg_snapshot_free(interval);
    return NULL;
}

static pthread_t start_thread(void *(*run)(void *), void *argument)
{
    pthread_t thread;
    errno = pthread_create(&thread, NULL, run, argument);
    if (errno)
        err(1, "cannot start a thread");
    return thread;
}

static void scan(char *root, statreg_registry *totals)
{
    /* fts would take a bad root for one more error to count. */
    DIR *readable = opendir(root);
    FTS *walk =
        readable ? fts_open((char *[]){root, NULL}, FTS_PHYSICAL | FTS_COMFOLLOW, NULL) : NULL;
    if (!walk)
        err(1, "%s", root);
    closedir(readable);

    pthread_t workers[WORKERS], monitoring = start_thread(monitor, totals);
    for (int i = 0; i < WORKERS; i++)
        workers[i] = start_thread(work, walk);
    for (int i = 0; i < WORKERS; i++)
        pthread_join(workers[i], NULL);
    workers_done = true;
    pthread_join(monitoring, NULL);
    fts_close(walk);
}

int main(int argc, char **argv)
{
    bool json = argc > 1 && strcmp(argv[1], "--json") == 0;
    if (argc > 2 + json)
        errx(2, "usage: scan [--json] [DIR]");

    statreg_registry *totals = statreg_registry_new();
    statreg_snapshot *snapshot = statreg_snapshot_new();
    check(totals && snapshot && scan_stats_init(&stats, "scan") == 0);

    scan(argc > 1 + json ? argv[1 + json] : "/usr/include", totals);

    check(statreg_publish(totals, snapshot, 0) == 0);
    check(statreg_snapshot_write(snapshot, json ? STATREG_JSON : STATREG_TABLE, stdout) == 0);

    scan_stats_release(&stats);
    statreg_snapshot_free(snapshot);
    statreg_registry_free(totals);
    return 0;
}
