/* The file that --output names. A failure gives -errno. */
#ifndef CLI_OUTPUT_H
#define CLI_OUTPUT_H

#include <stdio.h>

/* The descriptor that a name such as /dev/stdout stands for, or -1. */
int descriptor_named(const char *path);

/* Whether the file could be written. It changes nothing, and does not wait for a FIFO's reader. */
int check_output(const char *path);

/*
 * Follows links, and replaces a regular file whole, keeping its owner and mode. Where that cannot
 * be done, as to a file that is mounted, it is rewritten in place. So are devices and FIFOs, and a
 * name such as /dev/stdout stands for the descriptor itself. A NULL path is standard output.
 */
int write_through(const char *path, int (*writer)(const void *context, FILE *stream),
                  const void *context);

#endif
