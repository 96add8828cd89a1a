/* One exact stat for each distinct key. With COLLIDING_HASH, all keys hash alike. */
#include "support.h"

enum {
    THREADS = 8,
    KEYS = 200,
    ROUNDS = 5
};

#ifdef COLLIDING_HASH
static bool hashed;

uint64_t __wrap_srg_hash(const char *text, size_t length);
uint64_t __wrap_srg_hash(const char *text, size_t length)
{
    (void)text;
    (void)length;
    __atomic_store_n(&hashed, true, __ATOMIC_RELAXED);
    return 42;
}
#endif

/* A call that fails shows as a wrong total. */
static void create_keys(void *context, size_t thread)
{
    (void)context;
    (void)thread;
    for (int i = 0; i < KEYS; i++) {
        char key[32];
        statreg_avg avg;
        snprintf(key, sizeof key, "counter%d", i);
        statreg_add(registry, key, i);
        snprintf(key, sizeof key, "avg%d", i);
        statreg_avg_open(&avg, registry, key, NULL);
        statreg_avg_record(&avg, i);
    }
}

static void assert_no_key_repeats(void *context)
{
    struct statreg_stat stat;
    const char *previous = "";
    (void)context;
    publish(0);
    for (size_t i = 0; !statreg_snapshot_at(snapshot, i, &stat); i++) {
        assert_true(strcmp(previous, stat.key) < 0);
        previous = stat.key;
    }
}

TEST(threads_that_create_a_key_at_once_share_it)
{
    run_threads(THREADS, create_keys, assert_no_key_repeats, NULL);
    publish(0);
    assert_int_equal(statreg_snapshot_count(snapshot), 2 * KEYS);
    for (int i = 0; i < KEYS; i++) {
        char key[32];
        snprintf(key, sizeof key, "counter%d", i);
        assert_flat(key, THREADS * i);
        snprintf(key, sizeof key, "avg%d/sum", i);
        assert_flat(key, THREADS * i);
    }
#ifdef COLLIDING_HASH
    assert_true(hashed);
#endif
}

static void add_to_prefixes(void *context, size_t thread)
{
    const char *longest = context;
    (void)thread;
    for (int round = 0; round < ROUNDS; round++)
        for (int length = KEYS; length > 0; length--)
            statreg_add(registry, longest + KEYS - length, length);
}

/* Later rounds find the keys in the roster, while slower threads still make it grow. */
TEST(keys_that_start_alike_are_added_to_apart)
{
    char longest[KEYS + 1] = "";
    memset(longest, 'k', KEYS);
    run_threads(THREADS, add_to_prefixes, assert_no_key_repeats, longest);
    publish(0);
    assert_int_equal(statreg_snapshot_count(snapshot), KEYS);
    for (int length = 1; length <= KEYS; length++)
        assert_flat(longest + KEYS - length, THREADS * ROUNDS * length);
}

static void add_labelled(struct statreg_label first, struct statreg_label second, int64_t n)
{
    const struct statreg_label labels[] = {first, second};
    const struct statreg_options options = {.labels = labels, .label_count = 2};
    statreg_counter counter;
    assert_ok(statreg_counter_open(&counter, registry, "n", &options));
    statreg_counter_add(&counter, n);
}

TEST(label_values_do_not_run_together)
{
    add_labelled((struct statreg_label){"x", "ab"}, (struct statreg_label){"y", "c"}, 1);
    add_labelled((struct statreg_label){"x", "a"}, (struct statreg_label){"y", "bc"}, 10);
    add_labelled((struct statreg_label){"y", "c"}, (struct statreg_label){"x", "ab"}, 100);
    publish(0);
    assert_int_equal(statreg_snapshot_count(snapshot), 2);
    assert_int_equal(stat_of("n{x=\"ab\",y=\"c\"}").value, 101);
    assert_int_equal(stat_of("n{x=\"a\",y=\"bc\"}").value, 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_FIXTURE(threads_that_create_a_key_at_once_share_it),
        WITH_FIXTURE(keys_that_start_alike_are_added_to_apart),
        WITH_FIXTURE(label_values_do_not_run_together),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
