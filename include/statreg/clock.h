/* The clock behind every duration. */
#ifndef STATREG_CLOCK_H
#define STATREG_CLOCK_H

#include <statreg/base.h>

STATREG_BEGIN_

/*
 * Gives monotonic nanoseconds from an arbitrary start. It reads the cycle counter where the kernel
 * itself relies on that, and else CLOCK_MONOTONIC. The result is never less than a time that this
 * thread has seen, whichever thread read that time. It is inlined and lock-free.
 *
 * A suspend or a migration may reset the cycle counter or change its rate. Time then goes on from
 * the kernel's clock until the counter is calibrated again. A change of rate is noticed only at the
 * next publish.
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
