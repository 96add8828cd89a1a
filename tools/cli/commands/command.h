/* The commands, and how they read a FILE. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include <statreg/load.h>

/* Each takes the arguments from its own name on, and returns the exit status. */
int show_main(int argc, char **argv);
int top_main(int argc, char **argv);
int report_main(int argc, char **argv);
int diff_main(int argc, char **argv);
int merge_main(int argc, char **argv);
int serve_main(int argc, char **argv);
int fold_main(int argc, char **argv);
int list_main(int argc, char **argv);
int where_main(int argc, char **argv);
int trace_main(int argc, char **argv);
int record_main(int argc, char **argv);
int run_main(int argc, char **argv);

/*
 * The operand's total, for the caller to free, or NULL after a complaint. It also complains of
 * what it leaves out. A directory is only read.
 * `visit`, unless NULL, sees each snapshot of a file.
 */
statreg_snapshot *read_input(const char *operand, statreg_log_visitor *visit, void *context);

#endif
