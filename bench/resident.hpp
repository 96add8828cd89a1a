#ifndef BENCH_RESIDENT_HPP
#define BENCH_RESIDENT_HPP

namespace bench
{

/* The process's resident pages that no file backs, once malloc has returned those it can spare. */
double resident_bytes();

/* Its private writable mappings, whether or not their pages were ever touched. */
double reserved_bytes();

} // namespace bench

#endif
