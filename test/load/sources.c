/* Sums, and the sources that are not text. The test reads its own live file. */
#include <dirent.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <statreg/sum.h>
#include <sys/wait.h>

#include "text.h"

static char directory[] = "/tmp/statreg-test-XXXXXX";

const char *statreg_choose_live_directory(const char *from_environment)
{
    (void)from_environment;
    return mkdtemp(directory);
}

static int remove_directory(void **state)
{
    DIR *files = opendir(directory);
    (void)state;
    for (const struct dirent *entry; (entry = readdir(files));)
        unlinkat(dirfd(files), entry->d_name, 0);
    closedir(files);
    return rmdir(directory);
}

static void assert_next(statreg_log *log, const char *key, int64_t value)
{
    assert_int_equal(statreg_log_next(log, snapshot), 0);
    assert_flat(key, value);
    assert_int_equal(statreg_log_next(log, snapshot), -ENODATA);
}

TEST(a_log_gives_fresh_totals_in_turns)
{
    char pid[16];
    snprintf(pid, sizeof pid, "%d", getpid());
    statreg_live *live = statreg_source_open_live(pid);
    struct statreg_live_info info;
    assert_int_equal(statreg_live_get_info(live, &info), 0);
    const char *const names[] = {
        [STATREG_SOURCE_LIVE_FILE] = info.path,
        [STATREG_SOURCE_PROCESS] = pid,
        [STATREG_SOURCE_DIRECTORY] = directory,
    };

    int64_t total = 0;
    for (enum statreg_source_type type = STATREG_SOURCE_LIVE_FILE; type < COUNT_OF(names); type++) {
        assert_int_equal(statreg_source_type_of(names[type]), type);
        statreg_log *log = statreg_log_open(names[type], NULL);
        for (int i = 0; i < 2; i++) {
            assert_int_equal(statreg_add(statreg_global(), "turns", 1), 0);
            assert_next(log, "turns", ++total);
        }
        assert_false(statreg_log_has_ended(log));
        statreg_log_close(log);
        assert_int_equal(statreg_load(names[type], NULL, snapshot, &warning), 0);
        assert_flat("turns", total);
        assert_null(warning);
    }
    statreg_live_close(live);
}

TEST(a_dead_process_is_read_once_more_and_then_folded)
{
    char pid[16];
    int status;
    pid_t child = fork();
    if (child == 0) {
        statreg_add(statreg_global(), "childs", 7);
        raise(SIGSTOP);
    }
    assert_int_equal(waitpid(child, &status, WUNTRACED), child);
    snprintf(pid, sizeof pid, "%d", child);
    statreg_log *log = statreg_log_open(pid, NULL);
    kill(child, SIGKILL);
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_next(log, "childs", 7);
    assert_true(statreg_log_has_ended(log));
    assert_int_equal(statreg_log_next(log, snapshot), -ENODATA);
    statreg_log_close(log);
    assert_int_equal(statreg_load(pid, NULL, snapshot, NULL), -ENOENT);

    statreg_sum *sum = statreg_sum_new(NULL);
    for (enum statreg_folding way = STATREG_FOLD_NEVER; way <= STATREG_FOLD_ALWAYS; way++) {
        struct statreg_worker_counts counts;
        assert_int_equal(statreg_sum_add_directory(sum, directory, way, &counts), 0);
        assert_int_equal(counts.living, 1);
        assert_int_equal(counts.unfolded, way == STATREG_FOLD_NEVER);
        assert_int_equal(statreg_sum_finish(sum, snapshot), 0);
        assert_flat("childs", 7);
    }
    statreg_sum_free(sum);
}

/* A sanitizer enlarges the frames. */
#ifndef SANITIZED
static void *load_and_fold(void *succeeded)
{
    statreg_sum *sum = statreg_sum_new(NULL);
    *(bool *)succeeded =
        statreg_load(directory, NULL, snapshot, NULL) == 0 &&
        statreg_sum_add_directory(sum, directory, STATREG_FOLD_ALWAYS, NULL) == 0 &&
        statreg_load("999999999", NULL, snapshot, NULL) == -ENOENT &&
        statreg_load("http://[", NULL, snapshot, NULL) < 0;
    statreg_sum_free(sum);
    return NULL;
}

TEST(the_least_stack_is_enough)
{
    pthread_attr_t attributes;
    pthread_t thread;
    bool succeeded = false;
    pid_t child = fork();
    if (child == 0)
        _exit(statreg_add(statreg_global(), "folded", 1));
    assert_int_equal(waitpid(child, NULL, 0), child);

    pthread_attr_init(&attributes);
    assert_int_equal(pthread_attr_setstacksize(&attributes, (size_t)PTHREAD_STACK_MIN), 0);
    assert_int_equal(pthread_create(&thread, &attributes, load_and_fold, &succeeded), 0);
    pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
    assert_true(succeeded);
    assert_flat("folded", 1);
}
#endif

static void keep_message(void *context, const char *message)
{
    snprintf(context, LINE_MAX, "%s", message);
}

TEST(a_sum_leaves_out_what_does_not_fit)
{
    char message[LINE_MAX] = "";
    statreg_sum *sum =
        statreg_sum_new(&(struct statreg_sum_options){.warn = keep_message, .context = message});

    load_quoted(SNAPSHOT_OF("{'key':'a','kind':'gauge','value':1},"
                            "{'key':'b','kind':'gauge','value':2}"));
    assert_int_equal(statreg_sum_add(sum, "one", snapshot), 0);
    load_quoted(SNAPSHOT_OF("{'key':'a','kind':'gauge','value':30},"
                            "{'key':'b','kind':'counter','value':40}"));
    assert_int_equal(statreg_sum_add(sum, "two\033", snapshot), 1);
    assert_string_equal(message, "'b' is of kind gauge in one, but counter in two\\u001b");
    assert_int_equal(statreg_sum_finish(sum, snapshot), 0);
    assert_flat("a", 31);
    assert_flat("b", 2);

    assert_int_equal(statreg_sum_add(sum, NULL, snapshot), -EFAULT);
    assert_int_equal(statreg_sum_add_directory(sum, "/dev/null", STATREG_FOLD_NEVER, NULL),
                     -ENOTDIR);
    assert_null(statreg_sum_new(&(struct statreg_sum_options){.reserved = {1}}));
    statreg_sum_free(sum);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_FIXTURE(a_log_gives_fresh_totals_in_turns),
        WITH_FIXTURE(a_dead_process_is_read_once_more_and_then_folded),
#ifndef SANITIZED
        WITH_FIXTURE(the_least_stack_is_enough),
#endif
        WITH_FIXTURE(a_sum_leaves_out_what_does_not_fit),
    };
    return cmocka_run_group_tests(tests, NULL, remove_directory);
}
