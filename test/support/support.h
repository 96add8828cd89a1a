/* What every CMocka test includes: CMocka, the library, a fixture and assertions on snapshots. */
#ifndef TEST_SUPPORT_H
#define TEST_SUPPORT_H

#include <errno.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <cmocka.h>
#include <statreg/statreg.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* A TEST gets an empty registry and snapshot. It may free either, if it sets it to NULL. */
extern statreg_registry *registry;
extern statreg_snapshot *snapshot;
int fixture_setup(void **state);
int fixture_teardown(void **state);

#define TEST(name) static void name(void **state __attribute__((unused)))
#define WITH_FIXTURE(name) cmocka_unit_test_setup_teardown(name, fixture_setup, fixture_teardown)

#define assert_ok(call) assert_int_equal((call), 0)

/* These work on the fixture's snapshot. */
#define publish(flags) assert_ok(statreg_publish(registry, snapshot, (flags)))
#define assert_flat(key, expected) assert_int_equal(flat_value(key), (int64_t)(expected))
#define assert_absent(key) assert_int_equal(flat_error(key), -ENOENT)
int64_t flat_value(const char *flat_key);
int flat_error(const char *flat_key);
struct statreg_stat stat_of(const char *key);

/* The snapshot in a format, to be freed. NULL on failure. It works in any thread. */
char *snapshot_text(const statreg_snapshot *source, enum statreg_format format);

/* Passes if `actual` is within `tolerance` of `expected`, relatively. NaN fails. */
#define assert_close(actual, expected, tolerance) \
    assert_close_at((actual), (expected), (tolerance), __FILE__, __LINE__)
void assert_close_at(double actual, double expected, double tolerance, const char *file, int line);

/*
 * Starts `count` threads together, and joins them. Meanwhile it calls `watch`, unless that is NULL,
 * over and over and at least once. CMocka's assertions work in `watch` but not in `work`.
 */
void run_threads(size_t count, void (*work)(void *context, size_t thread),
                 void (*watch)(void *context), void *context);

/*
 * Runs `body` in a thread with the least stack, some of it taken. That size is meanwhile the
 * default for new threads. Sanitizers enlarge it.
 */
void run_on_least_stack(void *(*body)(void *));

/* Makes the library's clock read fake_now_ns until the end of the test. */
extern uint64_t fake_now_ns;
void use_fake_clock(void);
uint64_t system_ns(clockid_t clock);

/* The same sequence on every machine, for a given first `state`. */
uint64_t next_random(uint64_t *state);

#endif
