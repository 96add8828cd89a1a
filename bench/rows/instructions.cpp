/*
 * The instructions of an update, which unlike its time do not depend on the machine's load. Few
 * virtual machines can count them, so a child process is stepped through some updates.
 */
#include "trial.hpp"

#include <array>
#include <csignal>
#include <cstdio>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <system_error>
#include <unistd.h>

namespace bench
{
namespace
{

constexpr int failed = 100;

/* Stops at each mark, and exits with the verdict. */
[[noreturn]] void be_stepped(const Offer &offer, Shape shape)
{
    try {
        if (ptrace(PTRACE_TRACEME, 0, nullptr, nullptr) == 0)
            _exit(static_cast<int>(Trial(offer, shape).write_marked([] { raise(SIGSTOP); })));
    } catch (const std::exception &error) {
        std::fprintf(stderr, "statreg-bench: %s\n", error.what());
    }
    _exit(failed);
}

Sample count_instructions(const Offer &offer, Shape shape)
{
    pid_t child = fork();
    if (child < 0)
        throw std::system_error(errno, std::generic_category(), "cannot fork");
    if (child == 0)
        be_stepped(offer, shape);

    /* By the number of marks passed. Between the first two there is only the cost of a mark. */
    std::array<int64_t, 3> instructions{};
    size_t marks = 0;
    int status = 0;
    while (waitpid(child, &status, 0) == child && WIFSTOPPED(status)) {
        long signal = WSTOPSIG(status);
        marks += signal == SIGSTOP;
        bool stepping = marks > 0 && marks < instructions.size();
        if (stepping && signal == SIGTRAP)
            instructions[marks]++;
        ptrace(stepping ? PTRACE_SINGLESTEP : PTRACE_CONT, child, nullptr,
               signal == SIGSTOP || signal == SIGTRAP ? 0 : signal);
    }
    if (!WIFEXITED(status) || WEXITSTATUS(status) == failed || !instructions[2])
        throw std::runtime_error("cannot step through an update; is ptrace(2) allowed?");
    return {static_cast<double>(instructions[2] - instructions[1]) / marked_steps,
            static_cast<Verdict>(WEXITSTATUS(status))};
}

std::vector<Line> prepare(const Row &row, Shape shape)
{
    return {{{subject}, [offer = find_offer(subject, row.work), shape](auto) {
                 return count_instructions(offer, shape);
             }}};
}

Row row(const char *name, const char *work, size_t stats = 1)
{
    return {.name = name,
            .work = work,
            .stats = stats,
            .unit = "ins",
            .prepare = prepare,
            .threads = 1,
            .fresh = true,
            .steady = true};
}

const Enrol<Row> rows{
    row("instructions/counter", "counter"),     row("instructions/avg", "avg"),
    row("instructions/stddev", "stddev"),       row("instructions/detailed", "detailed"),
    row("instructions/histogram", "histogram"), row("instructions/duration", "duration"),
    row("instructions/scope", "scope"),         row("instructions/traced", "traced-scope"),
};

} // namespace
} // namespace bench
