/* The clock behind every duration. */
#ifndef STATREG_CLOCK_H
#define STATREG_CLOCK_H

#include <statreg/base.h>

STATREG_BEGIN_

/*
 * Monotonic nanoseconds from an arbitrary start: the cycle counter where the kernel itself relies
 * on it, else CLOCK_MONOTONIC. It is never less than a time that this thread has seen, whichever
 * thread read that. Inlined and lock-free.
 */
STATREG_API uint64_t statreg_now(void);

/*
 * Replaces the clock, for tests and simulators; NULL restores it. Call it while no other thread
 * uses the library. A duration that spans the change is meaningless.
 */
STATREG_API int statreg_set_clock(uint64_t (*now_ns)(void *context), void *context);

STATREG_END_

#ifdef STATREG_NO_LIBRARY_
#include <statreg/private/disabled/clock.h>
#else
#include <statreg/private/clock.h>
#endif

#endif
