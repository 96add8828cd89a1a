/* A reporter and an empty working directory for each test. */
#ifndef TEST_REPORTER_COMMON_H
#define TEST_REPORTER_COMMON_H

#include <fcntl.h>
#include <ftw.h>
#include <glob.h>
#include <sys/wait.h>
#include <unistd.h>

#include "require.h"
#include "support.h"

#define NEVER_MS UINT64_MAX
#define IN_DIRECTORY(name) cmocka_unit_test_setup_teardown(name, enter_directory, leave_directory)

/* Starts `reporter` on the fixture's registry, with the sinks that follow the interval. */
#define try_start(interval, ...)                                  \
    start_sinks((interval), (struct statreg_sink[]){__VA_ARGS__}, \
                sizeof((struct statreg_sink[]){__VA_ARGS__}) / sizeof(struct statreg_sink))
#define start(...) assert_ok(try_start(__VA_ARGS__))

static statreg_reporter *reporter;
static char directory[64];

static inline int start_sinks(uint64_t interval_ms, const struct statreg_sink *sinks, size_t count)
{
    struct statreg_reporter_options options = {
        .sinks = sinks, .sink_count = count, .interval_ms = interval_ms};
    return statreg_reporter_start(&reporter, registry, &options);
}

static inline int flush(void)
{
    return statreg_reporter_flush(reporter);
}

static inline int stop(void)
{
    int error = statreg_reporter_stop(reporter);
    reporter = NULL;
    return error;
}

static inline int enter_directory(void **state)
{
    snprintf(directory, sizeof directory, "/tmp/statreg-report-XXXXXX");
    return !mkdtemp(directory) || chdir(directory) != 0 ? -1 : fixture_setup(state);
}

static inline int remove_entry(const char *path, const struct stat *status, int type,
                               struct FTW *at)
{
    (void)status, (void)type, (void)at;
    return remove(path);
}

static inline int leave_directory(void **state)
{
    stop();
    return nftw(directory, remove_entry, 8, FTW_DEPTH | FTW_PHYS) ? -1 : fixture_teardown(state);
}

/* For what a process cannot undo. `body` uses `require`, and may exit by itself. */
static inline void in_child(void (*body)(void))
{
    int status;
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        alarm(60);
        body();
        _exit(0);
    }
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

static inline void write_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    require(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static inline void count_hits(int64_t hits)
{
    require(statreg_add(registry, "hits", hits) == 0);
}

/* Valid until the next call; "" for a file that is missing. */
static inline const char *text_of(const char *path)
{
    static char text[1 << 16];
    int fd = open(path, O_RDONLY);
    ssize_t size = fd < 0 ? 0 : read(fd, text, sizeof text - 1);
    require(size >= 0 && (fd < 0 || close(fd) == 0));
    text[size] = '\0';
    return text;
}

static inline size_t count_files(const char *pattern)
{
    glob_t found = {0};
    size_t count = glob(pattern, 0, NULL, &found) == 0 ? found.gl_pathc : 0;
    globfree(&found);
    return count;
}

/* The figure of counter `key` in the first JSON snapshot in `text` that has it, or -1. */
static inline int64_t json_counter(const char *text, const char *key)
{
    char quoted[64];
    snprintf(quoted, sizeof quoted, "\"%s\"", key);
    const char *at = strstr(text, quoted);
    at = at ? strstr(at, "\"value\":") : NULL;
    return at ? strtoll(at + strcspn(at, "0123456789"), NULL, 10) : -1;
}

/* The sum of "hits" over a log, each of whose lines must be one whole snapshot. */
static inline int64_t logged_hits(const char *text, int expected_lines)
{
    int64_t hits = 0;
    for (const char *end; (end = strchr(text, '\n')); text = end + 1, expected_lines--) {
        char *line = strndup(text, (size_t)(end - text));
        int depth = 0;
        require(line && strncmp(line, "{\"", 2) == 0);
        for (const char *at = line; *at; at++) {
            depth += (*at == '{') - (*at == '}');
            require((depth == 0) == (at[1] == '\0'));
        }
        hits += json_counter(line, "hits") > 0 ? json_counter(line, "hits") : 0;
        free(line);
    }
    require(!*text && expected_lines == 0);
    return hits;
}

#endif
