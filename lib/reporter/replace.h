/* Giving a file new contents: by a rename, or in place where no rename can work. */
#ifndef SRG_REPORTER_REPLACE_H
#define SRG_REPORTER_REPLACE_H

#include "os/descriptor.h"

/*
 * `temporary` is a free name beside `path`. `kept` holds the file at `path` open between calls,
 * for a process that gives up the right to open it.
 */
int srg_replace_file(statreg_descriptor *kept, const char *path, const char *temporary,
                     const char *text, size_t size);

/* Gives the reason why that could never work, if there is one. It changes no file. */
int srg_check_replaceable(statreg_descriptor *kept, const char *path, const char *temporary);

#endif
