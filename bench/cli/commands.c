/*
 * Times show, diff and merge: the release's and today's on 100,000 stats, and today's on ten times
 * as many, in turns. The exit status is 1 if a goal is missed, and 2 for trouble.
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

enum trial {
    RELEASE,
    TODAY,
    TODAY_MANY,
    TRIALS
};

/* Every stat differs between the two runs, which is the most work for diff. */
static const struct command {
    const char *name;
    int operands, status;
} commands[] = {{"show", 1, 0}, {"diff", 2, 1}, {"merge", 2, 0}};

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
            update(&stat, 1000 * sample + index % 1000 + 100 * run);            \
    } while (0)

/* Of ten stats, six are counters, and the rest a gauge, an avg, a stddev and a histogram. */
static void add_stat(int index, int run)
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

static struct rusage wait_for(pid_t child, int expected)
{
    struct rusage usage;
    int status;
    if (child < 0 || wait4(child, &status, 0, &usage) != child || status != W_EXITCODE(expected, 0))
        errx(2, "a child process failed");
    return usage;
}

static FILE *new_file(void)
{
    FILE *file = tmpfile();
    if (!file)
        err(2, "cannot make a temporary file");
    return file;
}

/* A child makes it, since a process's peak memory passes on to the programs that it starts. */
static FILE *make_snapshot(int stats, int run)
{
    FILE *file = new_file();
    pid_t child = fork();
    if (child == 0) {
        statreg_snapshot *snapshot = statreg_snapshot_new();
        for (int i = 0; i < stats; i++)
            add_stat(i, run);
        _exit(statreg_publish(statreg_global(), snapshot, 0) ||
              statreg_snapshot_write(snapshot, STATREG_JSON, file));
    }
    wait_for(child, 0);
    return file;
}

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static struct cost run(const char *program, const struct command *command, FILE *const inputs[2],
                       FILE *output)
{
    char paths[2][32];
    for (int i = 0; i < 2; i++)
        snprintf(paths[i], sizeof paths[i], "/dev/fd/%d", fileno(inputs[i]));
    double start = seconds_now();
    pid_t child = fork();
    if (child == 0) {
        if (dup2(fileno(output), STDOUT_FILENO) >= 0)
            execl(program, program, command->name, paths[0],
                  command->operands > 1 ? paths[1] : NULL, NULL);
        err(2, "cannot run %s", program);
    }
    double mebibytes = (double)wait_for(child, command->status).ru_maxrss / 1024;
    return (struct cost){seconds_now() - start, mebibytes};
}

static void check_outputs(char *const programs[2], const struct command *command,
                          FILE *const inputs[2])
{
    FILE *outputs[] = {new_file(), new_file()};
    for (int i = 0; i < 2; i++) {
        run(programs[i], command, inputs, outputs[i]);
        rewind(outputs[i]);
    }
    for (int byte = 0; byte != EOF;)
        if ((byte = getc(outputs[0])) != getc(outputs[1]))
            errx(2, "%s prints other than it did in the release", command->name);
    fclose(outputs[0]);
    fclose(outputs[1]);
}

static bool print_goal(const char *what, double ratio, double most)
{
    printf("  %-32s %6.2f  (goal %5.2f)  %s\n", what, ratio, most,
           ratio <= most ? "met" : "MISSED");
    return ratio <= most;
}

static bool print_costs(const char *name, const struct cost best[TRIALS])
{
    static const char *const titles[TRIALS] = {"release, 100,000 stats", "today, 100,000 stats",
                                               "today, 1,000,000 stats"};
    printf("%s, the best of %d\n", name, ROUNDS);
    for (int i = 0; i < TRIALS; i++)
        printf("  %-32s %6.3f s  %7.1f MiB\n", titles[i], best[i].seconds, best[i].mebibytes);

    struct cost old = best[RELEASE], few = best[TODAY], many = best[TODAY_MANY];
    bool met = print_goal("time against the release", few.seconds / old.seconds, 1.0 / 3);
    met &= print_goal("memory against the release", few.mebibytes / old.mebibytes, 0.5);
    met &= print_goal("time for ten times the stats", many.seconds / few.seconds, 12);
    met &= print_goal("memory for ten times the stats", many.mebibytes / few.mebibytes, 12);
    fflush(stdout);
    return met;
}

int main(int argc, char **argv)
{
    if (argc != 3)
        errx(2, "the arguments are the paths of two statreg commands: the release's, and today's");
    FILE *few[] = {make_snapshot(FEW, 0), make_snapshot(FEW, 1)};
    FILE *many[] = {make_snapshot(MANY, 0), make_snapshot(MANY, 1)};
    FILE *nowhere = fopen("/dev/null", "w");
    if (!nowhere)
        err(2, "cannot open /dev/null");

    bool met = true;
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++) {
        struct cost best[TRIALS];
        check_outputs(argv + 1, &commands[i], few);
        for (int round = 0; round < ROUNDS; round++) {
            for (int trial = 0; trial < TRIALS; trial++) {
                struct cost cost = run(argv[trial == RELEASE ? 1 : 2], &commands[i],
                                       trial == TODAY_MANY ? many : few, nowhere);
                best[trial].seconds = fmin(cost.seconds, round ? best[trial].seconds : INFINITY);
                best[trial].mebibytes = cost.mebibytes;
            }
        }
        met &= print_costs(commands[i].name, best);
    }
    fclose(nowhere);
    puts(met ? "The goals are met." : "A goal is missed.");
    return !met;
}
