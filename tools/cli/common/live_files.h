/* For the commands that need more of a live file than its stats. */
#ifndef CLI_LIVE_FILES_H
#define CLI_LIVE_FILES_H

#include <statreg/live.h>

/* Returns false after a complaint. */
typedef bool live_visitor(void *context, statreg_live *live, const struct statreg_live_info *info);

/* Both go on after a failure, and pass over a file that is still being made. */
bool each_live_file_in(const char *directory, live_visitor *visit, void *context);
/* The operand is a pid, a live file or a directory, which must hold one. */
bool each_live_file(const char *operand, live_visitor *visit, void *context);

void warn_if_incomplete(const struct statreg_live_info *info);

#endif
