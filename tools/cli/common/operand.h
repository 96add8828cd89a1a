/* What a FILE operand can be. Every command that takes one opens it here. */
#ifndef CLI_OPERAND_H
#define CLI_OPERAND_H

#include <stdbool.h>
#include <stdio.h>

#include <statreg/load.h>

struct opened {
    enum statreg_source_type type;
    FILE
        *stream; /* of text, from a file, a pipe or a socket; or else NULL. The caller closes it. */
};

/* Gives 0 or -errno. Unless it is `patient`, it does not wait for a FIFO's writer. */
int open_operand(const char *operand, bool patient, struct opened *opened);

bool is_standard_input(const char *operand);
/* What messages call the operand. */
const char *operand_name(const char *operand);

#endif
