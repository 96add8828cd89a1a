/* The buckets of the peers whose histograms take a list of upper bounds. */
#ifndef BENCH_BOUNDARIES_HPP
#define BENCH_BOUNDARIES_HPP

#include <cmath>
#include <vector>

namespace bench
{

/* Those that statreg exposes. The script's values fall in the first twelve. */
inline std::vector<double> powers_of_two()
{
    std::vector<double> bounds(40);
    for (size_t i = 1; i < bounds.size(); i++)
        bounds[i] = std::exp2(i - 1);
    return bounds;
}

} // namespace bench

#endif
