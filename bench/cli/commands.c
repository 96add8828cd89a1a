/*
 * Times `statreg show` on 100,000 stats and on ten times as many. The goals are under a second, and
 * at most twelve times the time and the memory; the exit status is 1 if one is missed.
 */
#include <err.h>
#include <math.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include <statreg/statreg.h>

enum {
    FEW = 100000,
    MANY = 10 * FEW,
    ROUNDS = 5,
    SAMPLES = 8,
};

struct cost {
    double seconds, mebibytes;
};

#define FILL(type, update, ...)                                                 \
    do {                                                                        \
        statreg_##type stat;                                                    \
        if (statreg_##type##_open(&stat, statreg_global(), key,                 \
                                  &(struct statreg_options){__VA_ARGS__}) != 0) \
            errx(2, "%s", statreg_last_error());                                \
        for (int sample = 1; sample <= SAMPLES; sample++)                       \
            update(&stat, 1000 * sample + index % 1000);                        \
    } while (0)

/* Of ten stats, six are counters, and the rest a gauge, an avg, a stddev and a histogram. */
static void add_stat(int index)
{
    char key[64];
    snprintf(key, sizeof key, "service/shard%06d/stat%d", index / 10, index % 10);
    if (index % 10 == 0)
        FILL(histogram, statreg_histogram_record, .unit = "ns", .help = "Time to reply");
    else if (index % 10 == 1)
        FILL(stddev, statreg_stddev_record, .unit = "ns");
    else if (index % 10 == 2)
        FILL(avg, statreg_avg_record, .unit = "bytes");
    else if (index % 10 == 3)
        FILL(gauge, statreg_gauge_set, .help = "Queued requests");
    else
        FILL(counter, statreg_counter_add, .help = "Requests");
}

static struct rusage wait_for(pid_t child)
{
    struct rusage usage;
    int status;
    if (child < 0 || wait4(child, &status, 0, &usage) != child || status != 0)
        errx(2, "a child process failed");
    return usage;
}

/* A child makes it, since a process's peak memory passes on to the programs that it starts. */
static FILE *make_snapshot(int stats)
{
    FILE *file = tmpfile();
    if (!file)
        err(2, "cannot make a temporary file");
    pid_t child = fork();
    if (child == 0) {
        statreg_snapshot *snapshot = statreg_snapshot_new();
        for (int i = 0; i < stats; i++)
            add_stat(i);
        _exit(statreg_publish(statreg_global(), snapshot, 0) ||
              statreg_snapshot_write(snapshot, STATREG_JSON, file));
    }
    wait_for(child);
    return file;
}

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void measure(const char *command, FILE *snapshot, struct cost *best)
{
    double start = seconds_now();
    pid_t child = fork();
    if (child == 0) {
        if (dup2(fileno(snapshot), STDIN_FILENO) >= 0 && lseek(STDIN_FILENO, 0, SEEK_SET) == 0 &&
            freopen("/dev/null", "w", stdout))
            execlp(command, command, "show", "-", NULL);
        err(2, "cannot run %s", command);
    }
    best->mebibytes = fmin(best->mebibytes, (double)wait_for(child).ru_maxrss / 1024);
    best->seconds = fmin(best->seconds, seconds_now() - start);
}

int main(int argc, char **argv)
{
    if (argc != 2)
        errx(2, "the one argument is the command to time, such as build/tools/statreg");
    FILE *few_stats = make_snapshot(FEW), *many_stats = make_snapshot(MANY);
    struct cost few = {INFINITY, INFINITY}, many = few;
    for (int i = 0; i < ROUNDS; i++) {
        measure(argv[1], few_stats, &few);
        measure(argv[1], many_stats, &many);
    }
    fclose(few_stats);
    fclose(many_stats);

    struct cost growth = {many.seconds / few.seconds, many.mebibytes / few.mebibytes};
    bool met = few.seconds < 1 && growth.seconds <= 12 && growth.mebibytes <= 12;
    printf("  stats  seconds  peak MiB  (the best of %d)\n", ROUNDS);
    printf("%7d  %7.3f  %8.1f\n", FEW, few.seconds, few.mebibytes);
    printf("%7d  %7.3f  %8.1f\n", MANY, many.seconds, many.mebibytes);
    printf(" growth  %7.1f  %8.1f\n", growth.seconds, growth.mebibytes);
    puts(met ? "The goals are met." : "A goal is missed.");
    return !met;
}
