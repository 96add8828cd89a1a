/* The floor for a duration or a scope: two bare reads of the cycle counter, recorded nowhere. */
#include "floor.hpp"

namespace bench
{
namespace
{

uint64_t cycles()
{
#if defined(__x86_64__)
    return __builtin_ia32_rdtsc();
#else
    uint64_t now;
    __asm__ __volatile__("mrs %0, cntvct_el0" : "=r"(now));
    return now;
#endif
}

void read_twice()
{
    uint64_t start = cycles();
    __asm__ __volatile__("" : : "r"(cycles() - start));
}

using Reads = Floor<read_twice>;

const Enrol<Offer> offers{
    {"cycle-reads", "duration", make<Reads>, false},
    {"cycle-reads", "scope", make<Reads>, false},
    {"cycle-reads", "traced-scope", make<Reads>, false},
    {"cycle-reads", "stopped-scope", make<Reads>, false},
};

} // namespace
} // namespace bench
