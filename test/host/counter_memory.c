/* The resident bytes of a counter with a 30-byte key that two threads write. */
#include <sys/prctl.h>
#include <sys/wait.h>

#include "require.h"
#include "support.h"

enum {
    MOST_BYTES = 150
};

static size_t key_count;

static size_t resident_bytes(void)
{
    char line[128];
    FILE *file = fopen("/proc/self/statm", "r");
    require(file && fgets(line, sizeof line, file));
    fclose(file);
    return strtoul(strchr(line, ' '), NULL, 10) * (size_t)sysconf(_SC_PAGESIZE);
}

static void add_to_each(void *by_name, size_t thread)
{
    (void)thread;
    for (size_t i = 0; i < key_count; i++) {
        char key[48];
        statreg_counter counter;
        require(snprintf(key, sizeof key, "service/requests/handle%07zu", i) == 30);
        if (*(bool *)by_name) {
            require(statreg_add(registry, key, 1) == 0);
        } else {
            require(statreg_counter_open(&counter, registry, key, NULL) == 0);
            statreg_counter_add(&counter, 1);
        }
    }
}

/* An outgrown table waits for the other thread's lookups, and goes when later keys are added. */
static void add_later_keys(void)
{
    for (int i = 0; i < 1024; i++) {
        char key[16];
        statreg_counter counter;
        snprintf(key, sizeof key, "later%d", i);
        require(statreg_counter_open(&counter, registry, key, NULL) == 0);
    }
}

/* In a child, so that it finds no memory that was freed. Huge pages would round the size up. */
static void assert_small(size_t keys, bool by_name)
{
    pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
        key_count = 1;
        run_threads(2, add_to_each, NULL, &by_name);
        size_t before = resident_bytes();
        key_count = keys;
        run_threads(2, add_to_each, NULL, &by_name);
        add_later_keys();
        size_t each = (resident_bytes() - before) / keys;
        _exit(each < UINT8_MAX ? (int)each : UINT8_MAX);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFEXITED(status));
    assert_in_range(WEXITSTATUS(status), 30, MOST_BYTES);
}

/* Both counts are just past a doubling, where an array has the most room to spare. */
TEST(a_counter_by_name_is_small)
{
    assert_small(200000, true);
}

TEST(a_counter_by_handle_is_small)
{
    assert_small(265000, false);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_FIXTURE(a_counter_by_name_is_small),
        WITH_FIXTURE(a_counter_by_handle_is_small),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
