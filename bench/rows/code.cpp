/*
 * The code that one STAT_EVENT adds to an empty function. The hot part ends where a usual update
 * leaves off, which the function reports when it is run. The rest is cold, whether the compiler put
 * it after the return or in a symbol of its own, and takes in the few bytes that restore registers.
 */
#include "process.hpp"
#include "statreg_fixture.hpp"
#include "trial.hpp"

#include <sstream>

namespace bench
{
namespace
{

[[gnu::always_inline]] inline uintptr_t here()
{
    uintptr_t address;
#if defined(__x86_64__)
    __asm__ __volatile__("leaq 0(%%rip), %0" : "=r"(address) : : "memory");
#else
    __asm__ __volatile__("adr %0, ." : "=r"(address) : : "memory");
#endif
    return address;
}

#define SPECIMEN(kind)                                                             \
    extern "C" uintptr_t specimen_##kind(const kind##_group &group, int64_t value) \
    {                                                                              \
        STAT_EVENT(group, events, value);                                          \
        return here();                                                             \
    }

SPECIMEN(counter)
SPECIMEN(avg)
SPECIMEN(stddev)
SPECIMEN(histogram)

extern "C" uintptr_t specimen_empty(const char &, int64_t)
{
    return here();
}

/* Runs the function, and returns how far into it the run ended. */
template <typename Group>
uintptr_t run(uintptr_t (*function)(const Group &, int64_t), const Group &group, int64_t value)
{
    __asm__("" : "+r"(function)); /* so that no inlined copy is run instead */
    return function(group, value) - reinterpret_cast<uintptr_t>(function);
}

uintptr_t last_end;

template <auto specimen> struct Call {
    template <typename Group> void operator()(const Group &group, const Step &step) const
    {
        last_end = run(specimen, group, step.value);
    }
};

size_t function_bytes(const std::string &function)
{
    static const std::string symbols = output_of({"nm", "--portability", own_executable()});
    std::istringstream lines(symbols);
    size_t bytes = 0;
    for (std::string line; std::getline(lines, line);) {
        std::string name, type, address;
        size_t size = 0;
        std::istringstream(line) >> name >> type >> address >> std::hex >> size;
        if (name == function || name.starts_with(function + ".cold"))
            bytes += size;
    }
    if (!bytes)
        throw std::runtime_error("nm finds no " + function + "; is the program stripped?");
    return bytes;
}

template <std::unique_ptr<Fixture> (*make_fixture)(Shape)>
std::vector<Line> prepare(const Row &row, Shape shape)
{
    size_t all =
        function_bytes("specimen_" + std::string(row.work)) - function_bytes("specimen_empty");
    Sample hot = Trial({subject, row.work, make_fixture}, shape).inspect([](Fixture &) {
        return static_cast<double>(last_end - run(specimen_empty, '\0', 0));
    });
    Sample cold{static_cast<double>(all) - hot.value, hot.totals};
    if (cold.value < 0)
        throw std::runtime_error("an update ended outside its function");
    return {{{subject}, [hot](auto) { return hot; }},
            {{subject, "cold"}, [cold](auto) { return cold; }}};
}

#define ROW(kind)                                                                                  \
    Row                                                                                            \
    {                                                                                              \
        "code/" #kind, #kind, 1, "B", prepare<make<Groups<GROUP(kind), Call<specimen_##kind>>>>, 1 \
    }

const Enrol<Row> rows{ROW(counter), ROW(avg), ROW(stddev), ROW(histogram)};

} // namespace
} // namespace bench
