/* A fixture on the global registry, where scopes record, with the fake clock. */
#ifndef TEST_PROFILE_COMMON_H
#define TEST_PROFILE_COMMON_H

#include "support.h"

/* Keys of earlier tests remain, with no counts. */
static inline int global_setup(void **state)
{
    if (fixture_setup(state))
        return -1;
    statreg_registry_free(registry);
    registry = statreg_global();
    use_fake_clock();
    return statreg_restart(registry);
}

#define IN_GLOBAL(name) cmocka_unit_test_setup_teardown(name, global_setup, fixture_teardown)

#define assert_timer(key, calls, total)                  \
    do {                                                 \
        assert_int_equal(stat_of(key).count, (calls));   \
        assert_int_equal(stat_of(key).sum.low, (total)); \
    } while (0)

static inline void spend(const char *name, uint64_t ns)
{
    STAT_SCOPE(name);
    fake_now_ns += ns;
}

#endif
