/* An operand is a file, a directory of workers, or "-" for standard input. */
#ifndef CLI_INPUT_H
#define CLI_INPUT_H

#include <statreg/load.h>

/* What messages call the operand. */
const char *input_name(const char *operand);

bool input_is_directory(const char *operand);

/* Ends the program if "-" is among the operands twice. */
void expect_one_standard_input(char *const *operands, int count);

/*
 * The operand's total, for the caller to free, or NULL after a complaint. It also complains of
 * what it leaves out. A directory is only read, and its gauges are sums over the living workers.
 */
statreg_snapshot *read_input(const char *operand);

/* The same for a file. `visit` sees each snapshot, and explains a failure with statreg_fail. */
statreg_snapshot *read_log(const char *operand, statreg_log_visitor *visit, void *context);

#endif
