/* A forked child has no reporter: it holds no lock, writes nothing, and can start its own. */
#include <signal.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "common.h"

enum {
    FORKS = 1000,
    HUNG_SECONDS = 60
};

#define OWN_FILE                                      \
    {                                                 \
        .type = STATREG_SINK_DIRECTORY, .target = "." \
    }

static const char *file_of(pid_t pid, const char *extension)
{
    static char path[64];
    glob_t found;
    snprintf(path, sizeof path, "%d-*.%s", pid, extension);
    require(glob(path, 0, NULL, &found) == 0 && found.gl_pathc == 1);
    snprintf(path, sizeof path, "%s", found.gl_pathv[0]);
    globfree(&found);
    return path;
}

static bool is_locked(pid_t pid)
{
    int fd = open(file_of(pid, "lock"), O_RDONLY);
    bool locked = flock(fd, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    require(close(fd) == 0);
    return locked;
}

static void replace_reporter(void)
{
    alarm(HUNG_SECONDS);
    require(statreg_add(registry, "child", 1) == 0);
    require(flush() == -ESRCH);
    require(stop() == 0);
    require(statreg_restart(registry) == 0);
    require(try_start(1, OWN_FILE) == 0);
    require(statreg_add(registry, "hits", 7) == 0);
    require(stop() == 0);
    require(json_counter(text_of(file_of(getpid(), "json")), "hits") == 7);
    require(unlink(file_of(getpid(), "json")) == 0);
}

TEST(every_child_can_replace_the_reporter)
{
    start(1, OWN_FILE, {.type = STATREG_SINK_JSON_LINES, .target = "log"});
    for (int i = 0, status; i < FORKS; i++) {
        assert_ok(statreg_add(registry, "hits", 1));
        pid_t child = fork();
        if (child == 0) {
            replace_reporter();
            exit(0);
        }
        assert_int_equal(waitpid(child, &status, 0), child);
        assert_int_equal(status, 0);
    }
    assert_true(is_locked(getpid()));
    assert_ok(stop());
    assert_int_equal(json_counter(text_of(file_of(getpid(), "json")), "hits"), FORKS);
    assert_int_equal(count_files("*"), 2);

    int64_t logged = 0;
    FILE *log = fopen("log", "r");
    for (char line[4096]; fgets(line, sizeof line, log);) {
        assert_int_equal(json_counter(line, "child"), -1);
        logged += json_counter(line, "hits") > 0 ? json_counter(line, "hits") : 0;
    }
    fclose(log);
    assert_int_equal(logged, FORKS);
}

/* The worker and its child both live until the other end of `line` closes. */
static void work(int line)
{
    require(try_start(NEVER_MS, OWN_FILE) == 0 && flush() == 0);
    char byte = 0;
    if (fork() == 0)
        require(write(line, &byte, 1) == 1);
    _exit(read(line, &byte, 1) != 0);
}

TEST(the_lock_dies_with_a_worker_whose_child_lives_on)
{
    int line[2];
    char byte;
    assert_ok(socketpair(AF_UNIX, SOCK_STREAM, 0, line));
    pid_t worker = fork();
    assert_true(worker >= 0);
    close(line[worker == 0 ? 0 : 1]);
    if (worker == 0)
        work(line[1]);
    assert_int_equal(read(line[0], &byte, 1), 1);
    assert_true(is_locked(worker));
    assert_ok(kill(worker, SIGKILL));
    assert_int_equal(waitpid(worker, NULL, 0), worker);
    assert_false(is_locked(worker));
    close(line[0]);
}

TEST(a_lock_file_that_is_removed_comes_back_with_the_next_report)
{
    start(NEVER_MS, OWN_FILE);
    assert_ok(unlink(file_of(getpid(), "lock")));
    assert_ok(flush());
    assert_true(is_locked(getpid()));
    assert_ok(stop());
    assert_int_equal(count_files("*"), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_DIRECTORY(every_child_can_replace_the_reporter),
        IN_DIRECTORY(the_lock_dies_with_a_worker_whose_child_lives_on),
        IN_DIRECTORY(a_lock_file_that_is_removed_comes_back_with_the_next_report),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
