/*
 * Lines that run in another process. Lanes are never freed, so some rows need a process that has
 * none yet, and the release needs one that has loaded its library instead of today's.
 */
#ifndef BENCH_PROCESS_HPP
#define BENCH_PROCESS_HPP

#include "bench.hpp"

#include <filesystem>

namespace bench
{

/* A new directory in memory, for the live files of the programs that get its variable. */
class LiveDirectory
{
  public:
    LiveDirectory();
    LiveDirectory(const LiveDirectory &) = delete;
    LiveDirectory &operator=(const LiveDirectory &) = delete;
    ~LiveDirectory();

    std::string variable() const
    {
        return "STATREG_LIVE=" + path_;
    }

  private:
    std::string path_;
};

std::filesystem::path own_executable();

/* Runs a program, with no shell, and returns its standard output. Throws unless it succeeds. */
std::string output_of(std::vector<std::string> command);

/*
 * The row's lines. Unless `release_program` is empty it names another build of this program, and
 * each of statreg's lines is followed by that build's, if it has one, as the contender "release".
 */
std::vector<Line> lines_of(const Row &row, Shape shape, const std::string &release_program);

/* If the arguments come from lines_of, runs the rounds that it asks for and returns true. */
bool serve_rounds(int argc, char **argv);

} // namespace bench

#endif
