mpi_bench = executable('statreg-bench-mpi', 'ranks.c', dependencies: statreg_mpi_dep)
