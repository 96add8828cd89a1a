/* Frames as spans of the trace. Every call is for the calling thread, and may allocate. */
#ifndef SRG_PROFILE_SPANS_H
#define SRG_PROFILE_SPANS_H

#include "profile/frame.h"

/* Shows captures the frame of that number as it is now, whether or not it runs. */
void srg_hold_frame(struct srg_thread *thread, size_t number);

/* The same, once in its life, for each running frame past that number. Call it before they stop. */
void srg_hold_running_frames(struct srg_thread *thread, size_t number);

/* Records a frame that has just been taken off the stack, and releases its hold. */
void srg_trace_frame(const struct srg_frames *frames, const struct srg_frame *frame, uint64_t ns);

#endif
