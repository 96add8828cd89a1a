/*
 * File descriptors that stay safe inside someone else's program, for add-ons and sinks.
 *
 * The program may close a descriptor, as daemons do, and then open a file that gets the same
 * number. So ask for the number before each use. A forked child closes its copy as it is forked.
 *
 * Nothing else may use a descriptor during its set or free, except for statreg_descriptor_get
 * during a set. No call is async-signal-safe.
 */
#ifndef STATREG_DESCRIPTOR_H
#define STATREG_DESCRIPTOR_H

#include <statreg/base.h>

STATREG_BEGIN_

/* A file descriptor that can tell whether its number still stands for the same file. */
typedef struct statreg_descriptor statreg_descriptor;

/* Makes a descriptor that holds no file yet. It allocates. */
STATREG_API statreg_descriptor *statreg_descriptor_new(void);

/* Frees a descriptor, and closes its file if the program has not. */
STATREG_API void statreg_descriptor_free(statreg_descriptor *descriptor);

/*
 * Gives a descriptor a new file. It closes the old one if the program has not, and takes over `fd`
 * unless that is negative. `fd` must be newly opened, and not a duplicate, because it is marked
 * with F_SETSIG. The call takes a short lock, and never allocates.
 */
STATREG_API void statreg_descriptor_set(statreg_descriptor *descriptor, int fd);

/*
 * Gives the file's number, or -EBADF if the number has ceased to stand for that file. It takes no
 * lock, and sets no error.
 */
STATREG_API int statreg_descriptor_get(const statreg_descriptor *descriptor);

STATREG_END_

#ifdef STATREG_NO_LIBRARY_
#include <statreg/private/disabled/descriptor.h>
#endif

#endif
