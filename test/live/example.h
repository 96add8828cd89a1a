/* One of everything that a live file holds. version1.txt is such a file, from make_example.c. */
#ifndef TEST_LIVE_EXAMPLE_H
#define TEST_LIVE_EXAMPLE_H

#include "writers.h"

/* For a writer. It leaves two scopes open. */
void record_example(void);
/* Checks `live`, whose writer did that and died. */
void assert_example(void);

/* The stored example's bytes, to be freed. */
uint64_t *load_example(size_t *size);
/* Makes a file of them in the directory. The path is valid until the next call. */
const char *store_file(const void *bytes, size_t size);

/* The open scopes in `live`, a line each: thread's name, depth, name and, if `timed`, ns. */
const char *open_scopes(bool timed);

#endif
