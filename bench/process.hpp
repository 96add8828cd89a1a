/* Other processes. Lanes and blocks are never freed, so some rows need one that has none yet. */
#ifndef BENCH_PROCESS_HPP
#define BENCH_PROCESS_HPP

#include "bench.hpp"

#include <filesystem>

namespace bench
{

std::filesystem::path own_executable();

/* Runs a program, with no shell, and returns its standard output. Throws unless it succeeds. */
std::string output_of(std::vector<std::string> command);

/* The row's lines, each of which runs this program again for every round. */
std::vector<Line> in_fresh_processes(const Row &row, Shape shape);

/* If the arguments are those of such a run, does its round, prints the sample and returns true. */
bool serve_fresh_round(int argc, char **argv);

} // namespace bench

#endif
