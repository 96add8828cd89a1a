/* What one thread's part of a histogram takes from the pool. */
#include <sys/param.h>

#include "lane/pool.h"
#include "support.h"

static size_t pool_bytes;

void *__real_srg_pool_take(enum srg_piece size);
void *__wrap_srg_pool_take(enum srg_piece size);
void *__wrap_srg_pool_take(enum srg_piece size)
{
    static const size_t words[] = {[SRG_8_WORDS] = 8, 64, 128, 256, 64};
    pool_bytes += words[size] * sizeof(uint64_t);
    return __real_srg_pool_take(size);
}

/* The key stays open, so that no later call is handed its cell. */
static size_t bytes_to_record(int64_t low, int64_t high)
{
    char name[48];
    statreg_histogram histogram;
    snprintf(name, sizeof name, "%lld-%lld", (long long)low, (long long)high);
    assert_ok(statreg_histogram_open(&histogram, registry, name, NULL));

    size_t before = pool_bytes;
    for (uint64_t sample = (uint64_t)low; sample < (uint64_t)high; sample += sample / 200 + 1)
        statreg_histogram_record(&histogram, (int64_t)sample);
    statreg_histogram_record(&histogram, high);
    return pool_bytes - before;
}

/* Memory goes by powers of two, so the worst ranges start just below one. */
TEST(three_decades_take_8_kib_or_24_past_2_to_the_40)
{
    bytes_to_record(0, 0); /* makes the lane */
    size_t most = bytes_to_record(0, 1000);
    for (int64_t power = 2; power <= (INT64_C(1) << 40) / 2000; power *= 2) {
        const int64_t lows[] = {power, power + 1, power + power / 2 + power / 4};
        for (size_t i = 0; i < COUNT_OF(lows); i++) {
            size_t bytes = bytes_to_record(lows[i], lows[i] * 1000);
            most = MAX(most, bytes);
        }
    }
    size_t top = bytes_to_record(INT64_MAX / 1000, INT64_MAX);
    size_t one_value = bytes_to_record(1000000, 1000000);
    print_message("bytes: %zu for one value, at most %zu for three decades, %zu for all\n",
                  one_value, MAX(most, top), bytes_to_record(0, INT64_MAX));
    assert_in_range(most, 1, 8 * 1024);
    assert_in_range(top, 1, 24 * 1024);
    assert_in_range(one_value, 1, 600);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_FIXTURE(three_decades_take_8_kib_or_24_past_2_to_the_40)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
