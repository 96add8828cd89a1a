#include "resident.hpp"

#include <fstream>
#include <malloc.h>
#include <stdexcept>
#include <string>

namespace bench
{
namespace
{

double bytes_in(const std::string &path, const std::string &field)
{
    std::ifstream file(path);
    for (std::string line; std::getline(file, line);)
        if (line.starts_with(field))
            return 1024 * std::stod(line.substr(field.size()));
    throw std::runtime_error("cannot read " + field + " in " + path);
}

} // namespace

double resident_bytes()
{
#ifdef __GLIBC__
    malloc_trim(0);
#endif
    /* This file counts the pages, where statm and status give running estimates. */
    return bytes_in("/proc/self/smaps_rollup", "Anonymous:");
}

double reserved_bytes()
{
    return bytes_in("/proc/self/status", "VmData:");
}

} // namespace bench
