/*
 * A scenario is a function that uses the fixture's registry and snapshot, marks the calls that may
 * run out of memory, and asserts what must hold whether they do or not. It frees what it makes.
 */
#ifndef TEST_STARVE_H
#define TEST_STARVE_H

#include "allocator.h"
#include "support.h"

struct scenario {
    const char *name;
    void (*run)(void);
};

#define SCENARIO(function)  \
    {                       \
#function, function \
    }

extern const struct scenario scenarios[];
extern const size_t scenario_count;

/* Allocations fail only inside this statement. */
#define STARVED(statement)          \
    do {                            \
        allocator.watching = true;  \
        statement;                  \
        allocator.watching = false; \
    } while (0)

/* Starves a call that returns 0 or -errno, and tells whether it failed. */
#define FAILS(call) (begin_call(), end_call(call))
/* The same for a call that returns a pointer. */
#define FAILS_TO_MAKE(call) FAILS((call) ? 0 : -ENOMEM)

void begin_call(void);
/* Asserts that an error is -ENOMEM, is explained, and follows a refusal. */
bool end_call(int error);

#endif
