/* A guard counts the threads that are inside a block, such as the requests in flight. */
#ifndef STATREG_GUARD_H
#define STATREG_GUARD_H

#include <statreg/private/guard.h>

/*
 * Raises a group's STAT_STATIC field by 1 until the block is left, by any way out but longjmp. It
 * is a declaration, which no goto or case may pass. The group must be neither initialised nor
 * released meanwhile. Lock-free, but not async-signal-safe. STATREG_DISABLE compiles it away.
 */
#define STAT_IN_FLIGHT(group, field) STATREG_IN_FLIGHT_FIELD_(group, field)

/* The same for a pointer to a statreg_gauge, which is evaluated once. */
#define STAT_IN_FLIGHT_HANDLE(gauge) STATREG_IN_FLIGHT_(gauge)

#endif
