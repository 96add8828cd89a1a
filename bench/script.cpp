#include "script.hpp"

#include <algorithm>
#include <cstdio>
#include <random>

namespace bench
{

std::vector<Step> make_script(size_t stats)
{
    /* With several stats, a short script would be an order that the processor can learn. */
    size_t least = stats == 1 ? 1 : std::max(stats, 8 * block_steps);
    std::vector<Step> script((least + block_steps - 1) / block_steps * block_steps);
    std::mt19937 random(1); // NOLINT(cert-msc32-c,cert-msc51-cpp): runs must be comparable
    for (size_t i = 0; i < script.size(); i++)
        script[i] = {static_cast<uint32_t>(i % stats), static_cast<uint16_t>(1 + random() % 1000),
                     static_cast<uint16_t>(random() % detail_count)};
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
        keys[i] = instance_name(i) + "/events";
    return keys;
}

} // namespace bench
