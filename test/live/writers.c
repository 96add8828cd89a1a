#include "writers.h"

#include <glob.h>
#include <signal.h>
#include <statreg/combine.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

char live_directory[] = "/tmp/statreg-live-XXXXXX";
pid_t writer;
statreg_live *live;

enum {
    TURNS = 0 /* the writer's end of the socket, which a daemon leaves open */
};

static int turns = -1;

__attribute__((no_sanitize("thread"))) const char *
statreg_choose_live_directory(const char *from_environment)
{
    (void)from_environment;
    return mkdtemp(live_directory);
}

void give_up(const char *condition, const char *file, int line)
{
    fprintf(stderr, "%s:%d: not %s; last error: %s\n", file, line, condition, statreg_last_error());
    _exit(1);
}

void hand_over(void)
{
    char byte = 0;
    REQUIRE(write(TURNS, &byte, 1) == 1 && read(TURNS, &byte, 1) == 1);
}

static void await_writer(void)
{
    assert_int_equal(read(turns, &(char){0}, 1), 1);
}

void start_writer(void (*body)(void))
{
    int ends[2];
    assert_ok(socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
    if ((writer = fork()) == 0) {
        REQUIRE(prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && close(ends[0]) == 0);
        REQUIRE(dup2(ends[1], TURNS) == TURNS);
        for (const int *fault = (const int[]){SIGBUS, SIGSEGV, SIGFPE, SIGILL, 0}; *fault; fault++)
            signal(*fault, SIG_DFL); /* CMocka's handlers would run the other tests here */
        body();
        for (;;)
            hand_over();
    }
    assert_true(writer > 0);
    assert_ok(close(ends[1]));
    turns = ends[0];
    await_writer();
    live = statreg_live_open_process(writer);
}

void resume_writer(void)
{
    assert_int_equal(write(turns, "", 1), 1);
    await_writer();
}

void kill_writer(void)
{
    assert_ok(kill(writer, SIGKILL));
    assert_int_equal(waitpid(writer, NULL, 0), writer);
    writer = 0;
    close(turns);
    turns = -1;
}

void in_child(void (*body)(void))
{
    int status;
    pid_t child = fork();
    if (child == 0) {
        body();
        _exit(0);
    }
    REQUIRE(waitpid(child, &status, 0) == child && status == 0);
}

void read_live(void)
{
    if (statreg_live_read(live, snapshot) != 0)
        fail_msg("%s", statreg_last_error());
}

struct statreg_live_info live_info(void)
{
    struct statreg_live_info info;
    assert_ok(statreg_live_get_info(live, &info));
    return info;
}

static size_t each_file(bool own_too, void (*visit)(const char *path))
{
    char pattern[64], own[64];
    glob_t found = {0};
    size_t count = 0;
    snprintf(pattern, sizeof pattern, "%s/*", live_directory);
    snprintf(own, sizeof own, "%s/%d-", live_directory, getpid());
    glob(pattern, 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        if (own_too || strncmp(found.gl_pathv[i], own, strlen(own)) != 0) {
            visit(found.gl_pathv[i]);
            count++;
        }
    }
    globfree(&found);
    return count;
}

static void add_file(const char *path)
{
    statreg_live *file = statreg_live_open(path);
    statreg_snapshot *part = statreg_snapshot_new();
    if (statreg_live_read(file, part) != 0 || statreg_snapshot_merge(snapshot, part) != 0)
        fail_msg("%s", statreg_last_error());
    statreg_snapshot_free(part);
    statreg_live_close(file);
}

size_t read_directory(void)
{
    assert_ok(statreg_snapshot_filter(snapshot, (const char *[]){"!*"}, 1));
    return each_file(false, add_file);
}

static void remove_file(const char *path)
{
    unlink(path);
}

int writers_teardown(void **state)
{
    if (writer)
        kill_writer();
    statreg_live_close(live);
    live = NULL;
    each_file(false, remove_file);
    return fixture_teardown(state);
}

__attribute__((destructor)) static void remove_directory(void)
{
    each_file(true, remove_file);
    rmdir(live_directory);
}
