/* A switch parks the thread's stack of scopes, and takes up another. */
#include <statreg/scope.h>

#include "base/error.h"
#include "profile/frame.h"
#include "profile/scope.h"
#include "registry/registry.h"

struct statreg_fiber {
    struct srg_parked_scopes parked;
};

static struct srg_parked_scopes *parking_of(struct srg_thread *thread)
{
    return thread->fiber ? &thread->fiber->parked : &thread->parked;
}

static void park_scopes(struct srg_thread *thread)
{
    uint64_t skipped = thread->skipped_scopes;
    srg_stop_skipping(thread);
    if (thread->view.scope && thread->view.scope->parent) {
        if (!srg_frames_gather(thread)) {
            srg_drop(statreg_global(), SRG_DROP_NO_MEMORY, 1);
            for (; thread->view.scope->parent; skipped++)
                srg_close_innermost(thread);
        }
        srg_frames_suspend(thread);
    }
    *parking_of(thread) = (struct srg_parked_scopes){thread->frames, skipped};
    thread->frames = (struct srg_frames){0};
}

static void take_up_scopes(struct srg_thread *thread)
{
    struct srg_parked_scopes parked = *parking_of(thread);
    *parking_of(thread) = (struct srg_parked_scopes){0};
    if (parked.frames.room)
        srg_scopes_start(thread);
    thread->frames = parked.frames;
    if (parked.frames.count)
        srg_frames_resume(thread);
    if ((thread->skipped_scopes += parked.skipped)) {
        thread->scope_before_skipped = thread->view.scope;
        thread->view.scope = NULL;
    }
}

statreg_fiber *statreg_fiber_switch(statreg_fiber *fiber)
{
    struct srg_thread *thread = srg_this_thread();
    statreg_fiber *previous = thread->fiber;
    if (fiber != previous) {
        SRG_KEEP_ERRORS;
        park_scopes(thread);
        thread->fiber = fiber;
        take_up_scopes(thread);
    }
    return previous;
}

statreg_fiber *statreg_fiber_new(void)
{
    statreg_fiber *fiber = calloc(1, sizeof *fiber);
    if (!fiber)
        srg_no_memory();
    return fiber;
}

void statreg_fiber_free(statreg_fiber *fiber)
{
    struct srg_thread *thread = srg_this_thread();
    if (!fiber)
        return;
    if (fiber == thread->fiber || fiber->parked.frames.count) {
        statreg_fiber *previous = statreg_fiber_switch(fiber);
        srg_scopes_unwind(thread, "fiber_freed");
        statreg_fiber_switch(previous == fiber ? NULL : previous);
    }
    srg_frames_free(&fiber->parked.frames);
    free(fiber);
}
