/* A process's first publish. With a second thread, the kernel is slow to enable membarrier(2). */
#include "statreg_fixture.hpp"

#include <future>

namespace bench
{
namespace
{

Sample time_first_publish(bool with_setup)
{
    std::future<void> bystander;
    /* Destroyed before the bystander is awaited, which lets it go even after an error. */
    std::promise<void> leave;
    bystander = std::async(std::launch::async, [left = leave.get_future()] { left.wait(); });

    auto start = Clock::now();
    Registry keys;
    statreg_stddev wait;
    require(statreg_stddev_open(&wait, keys.registry(), "wait", nullptr) == 0);
    statreg_stddev_record(&wait, 7);
    if (!with_setup)
        start = Clock::now();
    keys.publish_and_reset();
    Microseconds spent = Clock::now() - start;
    return {spent.count(), verdict(keys.totals() == Totals{.count = 1, .sum = 7})};
}

std::vector<Line> prepare(const Row &, Shape)
{
    return {{{subject}, [](auto) { return time_first_publish(false); }},
            {{subject, "with setup"}, [](auto) { return time_first_publish(true); }}};
}

const Enrol<Row> rows{
    {"publish/first", "", 1, "us", prepare, 1, /*fresh=*/true},
};

} // namespace
} // namespace bench
