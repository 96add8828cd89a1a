/* Nothing is lost, torn or misplaced while threads record and readers publish. */
#include "race.h"
#include "support.h"

static void record(const struct summed_stats *stats, struct sample sample, uint64_t turn)
{
    (void)turn;
    record_events(stats, sample);
}

TEST(every_snapshot_holds_exactly_the_samples_of_its_interval)
{
    run_race(record, 600);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_FIXTURE(every_snapshot_holds_exactly_the_samples_of_its_interval),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
