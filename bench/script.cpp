#include "script.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <random>

namespace bench
{
namespace
{

double draw_wide(Samples samples, std::mt19937 &random)
{
    if (samples == Samples::latencies)
        return std::lognormal_distribution(std::log(1e5), 1.0)(random);
    if (samples == Samples::sizes)
        return std::pow(greatest_wide_sample, std::uniform_real_distribution()(random));
    return std::normal_distribution(0.0, 1e6)(random);
}

Step draw_step(uint32_t stat, Samples samples, std::mt19937 &random)
{
    if (samples == Samples::small)
        return {stat, static_cast<uint16_t>(1 + random() % 1000),
                static_cast<uint16_t>(random() % detail_count)};
    auto sample = static_cast<int64_t>(draw_wide(samples, random));
    uint16_t shift = 0;
    while (std::abs(sample >> shift) > INT16_MAX)
        shift++;
    return {stat, static_cast<uint16_t>(sample >> shift), shift};
}

size_t least_steps(size_t stats, Samples samples)
{
    /* A short script would be an order of stats, or of branches, that the processor can learn. */
    constexpr size_t unlearnable = 8 * block_steps;
    if (samples == Samples::small)
        return stats == 1 ? 1 : std::max(stats, unlearnable);
    /* Each stat needs enough samples to spread as the distribution does. */
    return std::max(stats, std::clamp(1024 * stats, unlearnable, 128 * block_steps));
}

} // namespace

std::vector<Step> make_script(size_t stats, Samples samples)
{
    size_t blocks = (least_steps(stats, samples) + block_steps - 1) / block_steps;
    std::vector<Step> script(blocks * block_steps);
    std::mt19937 random(1); // NOLINT(cert-msc32-c,cert-msc51-cpp): runs must be comparable
    for (size_t i = 0; i < script.size(); i++)
        script[i] = draw_step(static_cast<uint32_t>(i % stats), samples, random);
    std::shuffle(script.begin(), script.end(), random);
    return script;
}

std::string instance_name(size_t stat)
{
    char name[40];
    std::snprintf(name, sizeof name, "frontend/shard-%08zu", stat);
    return name;
}

std::vector<std::string> key_names(size_t stats)
{
    std::vector<std::string> keys(stats);
    for (size_t i = 0; i < stats; i++)
        keys[i] = (instance_name(i) + "/events").c_str(); /* with no room to spare */
    return keys;
}

} // namespace bench
