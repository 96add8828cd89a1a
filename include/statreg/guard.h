/* A guard counts the threads that are inside a block, such as the requests in flight. */
#ifndef STATREG_GUARD_H
#define STATREG_GUARD_H

#include <statreg/private/guard.h>

/*
 * Raise a gauge by 1 until the block is left, by any way out but longjmp. STAT_IN_FLIGHT takes a
 * group's STAT_STATIC field; the group must be neither initialised nor released meanwhile.
 * STAT_IN_FLIGHT_HANDLE takes a pointer to a statreg_gauge, and evaluates it once.
 *
 * Each is a declaration, which no goto or case may pass. They are lock-free, but not
 * async-signal-safe. STATREG_DISABLE compiles them away.
 */
#define STAT_IN_FLIGHT(group, field) STATREG_IN_FLIGHT_FIELD_(group, field)
#define STAT_IN_FLIGHT_HANDLE(gauge) STATREG_IN_FLIGHT_(gauge)

#endif
