/* Each command takes the arguments from its own name on, and returns the exit status. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

int show_main(int argc, char **argv);
int top_main(int argc, char **argv);
int report_main(int argc, char **argv);
int diff_main(int argc, char **argv);
int merge_main(int argc, char **argv);
int serve_main(int argc, char **argv);

#endif
