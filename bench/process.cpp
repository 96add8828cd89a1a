#include "process.hpp"

#include <algorithm>
#include <cstdio>
#include <fcntl.h>
#include <spawn.h>
#include <sstream>
#include <sys/wait.h>
#include <system_error>
#include <unistd.h>

namespace bench
{
namespace
{

constexpr std::string_view round_option = "--fresh-round";

Sample fresh_round(const Row &row, Shape shape, size_t line, Clock::duration time)
{
    std::istringstream output(output_of({own_executable(), std::string(round_option), row.name,
                                         std::to_string(shape.stats), std::to_string(shape.threads),
                                         std::to_string(line), std::to_string(time.count())}));
    double value = 0;
    int verdict = 0;
    if (!(output >> value >> verdict))
        throw std::runtime_error(std::string("a round of ") + row.name + " gave no sample");
    return {value, static_cast<Verdict>(verdict)};
}

} // namespace

std::filesystem::path own_executable()
{
    return std::filesystem::read_symlink("/proc/self/exe");
}

std::string output_of(std::vector<std::string> command)
{
    std::vector<char *> words(command.size() + 1);
    std::ranges::transform(command, words.begin(), [](std::string &word) { return word.data(); });
    int ends[2];
    if (pipe2(ends, O_CLOEXEC))
        throw std::system_error(errno, std::generic_category(), "cannot make a pipe");

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    pid_t child = 0;
    int error = posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    if (!error)
        error = posix_spawnp(&child, words[0], &actions, nullptr, words.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);

    std::string output;
    char part[4096];
    for (ssize_t size; (size = read(ends[0], part, sizeof part)) > 0;)
        output.append(part, static_cast<size_t>(size));
    close(ends[0]);
    if (error)
        throw std::system_error(error, std::generic_category(), "cannot run " + command[0]);
    int status = 0;
    if (waitpid(child, &status, 0) != child || status != 0)
        throw std::runtime_error(command[0] + " failed");
    return output;
}

std::vector<Line> in_fresh_processes(const Row &row, Shape shape)
{
    std::vector<Line> lines = row.prepare(row, shape);
    for (size_t i = 0; i < lines.size(); i++)
        lines[i].round = [&row, shape, i](auto time) { return fresh_round(row, shape, i, time); };
    return lines;
}

bool serve_fresh_round(int argc, char **argv)
{
    if (argc != 7 || argv[1] != round_option)
        return false;
    auto row = std::ranges::find(enrolled<Row>(), std::string_view(argv[2]), &Row::name);
    if (row == enrolled<Row>().end())
        throw std::runtime_error("there is no such row; --list shows them");
    Shape shape{std::stoul(argv[3]), static_cast<unsigned>(std::stoul(argv[4]))};
    Sample sample = row->prepare(*row, shape)
                        .at(std::stoul(argv[5]))
                        .round(Clock::duration(std::stoll(argv[6])));
    std::printf("%.17g %d\n", sample.value, static_cast<int>(sample.totals));
    return true;
}

} // namespace bench
