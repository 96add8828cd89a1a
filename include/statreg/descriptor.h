/*
 * For add-ons and sinks: a file descriptor that stays open inside someone else's program. That
 * program may close it, as daemons do, and open a file that gets the same number. So ask for the
 * number before each use. A forked child closes its copy as it is forked.
 *
 * Nothing else may use a descriptor during its set or free, except for statreg_descriptor_get
 * during a set. No call is async-signal-safe.
 */
#ifndef STATREG_DESCRIPTOR_H
#define STATREG_DESCRIPTOR_H

#include <statreg/base.h>

STATREG_BEGIN_

typedef struct statreg_descriptor statreg_descriptor;

/* It holds no file yet. Allocates. */
STATREG_API statreg_descriptor *statreg_descriptor_new(void);
/* Closes the file if it is still there. NULL is left alone. */
STATREG_API void statreg_descriptor_free(statreg_descriptor *descriptor);

/*
 * Closes the file if it is still there, and takes over `fd` unless that is negative. `fd` must be
 * newly opened, not a duplicate: it is marked with F_SETSIG. Takes a short lock; never allocates.
 */
STATREG_API void statreg_descriptor_set(statreg_descriptor *descriptor, int fd);

/* The number, or -EBADF if it no longer stands for that file. Takes no lock, and sets no error. */
STATREG_API int statreg_descriptor_get(const statreg_descriptor *descriptor);

STATREG_END_

#ifdef STATREG_NO_LIBRARY_
#include <statreg/private/disabled/descriptor.h>
#endif

#endif
