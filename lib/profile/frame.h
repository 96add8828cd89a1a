/* The open scopes that a chain of parents cannot describe. Every call is for the calling thread. */
#ifndef SRG_PROFILE_FRAME_H
#define SRG_PROFILE_FRAME_H

#include "lane/lane.h"

struct srg_frame {
    struct statreg_node_ *node;
    size_t around;    /* 1 + the index of the nearest frame that runs while this one does, or 0 */
    uint64_t began;   /* by statreg_now, like the next */
    uint64_t stopped; /* while it is not running */
    uint64_t cpu_ns;  /* less the thread's CPU time, while it is running */
    uint64_t id;      /* no other open frame has it */
    uint64_t hold;    /* a ticket, or 0 */
    size_t arguments_end; /* its span's arguments follow those of the frame before */
    bool has_sought_hold;
    bool is_timed, is_counted, measures_cpu;
    bool is_parallel; /* its parent's time need not cover it */
    bool was_carried; /* across a switch of fibers, so it does not nest in a thread's trace */
};

/* The node of the innermost frame, or NULL. The scopes beneath it are plain. */
static inline struct statreg_node_ *srg_framed_node(const struct srg_frames *frames)
{
    return frames->count ? frames->items[frames->count - 1].node : NULL;
}

/* The frame of that number, which is 1 + its index; NULL for 0. An allocation may move it. */
static inline struct srg_frame *srg_frame_at(const struct srg_thread *thread, size_t number)
{
    return number ? &thread->frames.items[number - 1] : NULL;
}

/* Where the arguments of the first so many frames end. */
static inline size_t srg_arguments_of_frames(const struct srg_frames *frames, size_t count)
{
    return count ? frames->items[count - 1].arguments_end : 0;
}

/* As srg_grow, for the arrays of srg_frames, which an allocator's own scopes may use and grow. */
bool srg_frames_grow(void *array, size_t *room, size_t count, size_t item_size);
/* Leaves them empty. */
void srg_frames_free(struct srg_frames *frames);

/* Gives each plain scope a frame, and makes room for one more. False if out of memory. */
bool srg_frames_gather(struct srg_thread *thread);

/* Begins a scope at any node of this thread's, after srg_frames_gather. */
void srg_frame_open(struct srg_thread *thread, struct statreg_node_ *node, bool measures_cpu,
                    bool is_parallel);

/* Ends the innermost scope, plain or framed, and gives its length. */
int64_t srg_close_innermost(struct srg_thread *thread);

/* Takes the frames off the thread's timers, after srg_frames_gather. Their time goes on. */
void srg_frames_suspend(struct srg_thread *thread);
/* Puts them on this thread's timers, wherever they were before. The thread is at its root. */
void srg_frames_resume(struct srg_thread *thread);

#endif
