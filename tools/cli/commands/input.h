/* The total of what an operand names. */
#ifndef CLI_INPUT_H
#define CLI_INPUT_H

#include <statreg/load.h>

/*
 * The operand's total, for the caller to free, or NULL after a complaint. It also complains of
 * what it leaves out. A directory is only read, and its gauges are sums over the living workers.
 * `visit`, unless NULL, sees each snapshot of a file.
 */
statreg_snapshot *read_input(const char *operand, statreg_log_visitor *visit, void *context);

#endif
