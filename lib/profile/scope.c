/*
 * A thread's stack of scopes is the chain of parents from its innermost node. Scopes that cannot be
 * recorded, and all inside them, are only counted. Meanwhile the view shows no node, which keeps
 * the inlined calls away.
 */
#define STATREG_PUBLIC_SCOPE_
/* bpftrace -p confuses the sites of a probe that is in two modules of a process. */
#define STATREG_PROVIDER_ "libstatreg"
#include <statreg/scope.h>
#include <string.h>

#include "base/error.h"
#include "lane/cut.h"
#include "lane/lane.h"
#include "profile/node.h"
#include "profile/tangle.h"
#include "registry/registry.h"

static void count_mismatch(const char *cause, const char *name)
{
    SRG_KEEP_ERRORS;
    const struct statreg_label labels[] = {{"cause", cause}, {"scope", name ? name : ""}};
    struct statreg_options options = {.help = "Scopes that were not ended, or ended but not open",
                                      .labels = labels};
    struct statreg_entry *entry = NULL;
    /* A name that no key can hold is left out. Only the keys without one pass the key limit. */
    for (options.label_count = 2; options.label_count && !entry; options.label_count--)
        srg_open(statreg_global(), STATREG_COUNTER, "statreg/scope_mismatches", &options,
                 SRG_PIN | (options.label_count == 1 ? SRG_OWN_STAT : 0), &entry);
    if (entry)
        srg_block_add(entry->block, entry->position, 1);
    else
        srg_drop(statreg_global(), SRG_DROP_NO_MEMORY, 1);
}

static int64_t close_innermost(struct srg_thread *thread)
{
    const struct statreg_node_ *node = thread->view.scope;
    struct statreg_timer_ *timer = statreg_timer_of_(node);
    uint64_t opened = __atomic_load_n(&timer->opened, __ATOMIC_RELAXED);
    thread->view.scope = node->parent;
    if (!opened || !srg_this_lane())
        return 0;

    statreg_leave_(thread->view.arrays.words);
    uint64_t *words = srg_cell_enter(&timer->cell, true);
    int64_t ns = (int64_t)srg_between(statreg_global(), opened - 1, statreg_now());
    /* A program's own clock may have recorded stats. */
    if (thread->view.arrays.words != words || words[STATREG_BUSY_] != (uint64_t)&timer->cell)
        words = srg_cell_enter(&timer->cell, true);
    srg_cell_add(words, &timer->cell, ns, false);
    /* Release: as in statreg_open_node_. */
    __atomic_store_n(&timer->opened, 0, __ATOMIC_RELEASE);
    srg_cell_leave(words);
    if (statreg_switches_() & STATREG_TRACING_SPANS_)
        statreg_trace_scope_(node, opened - 1, (uint64_t)ns);
    return ns;
}

static void stop_skipping(struct srg_thread *thread)
{
    if (thread->skipped_scopes) {
        thread->skipped_scopes = 0;
        thread->view.scope = thread->scope_before_skipped;
    }
}

/* Closes the scopes inside `node`, or with NULL all of them. */
static void unwind_to(struct srg_thread *thread, const struct statreg_node_ *node,
                      const char *cause)
{
    stop_skipping(thread);
    for (const struct statreg_node_ *open; (open = thread->view.scope) != node && open->parent;) {
        close_innermost(thread);
        count_mismatch(cause, statreg_node_name_(open));
    }
}

static void close_at_exit(struct srg_thread *thread)
{
    unwind_to(thread, NULL, "thread_exit");
}

struct statreg_node_ *statreg_begin_slowly_(const char *name)
{
    SRG_KEEP_ERRORS;
    struct srg_thread *thread = srg_this_thread();
    if (!thread->view.scope && !thread->skipped_scopes && (thread->view.scope = srg_node_root()))
        thread->before_exit = close_at_exit;

    struct statreg_node_ *node =
        thread->view.scope ? srg_node_child(thread->view.scope, name) : NULL;
    if (node) {
        statreg_open_node_(&thread->view, node);
        return node;
    }
    srg_drop(statreg_global(), SRG_DROP_SCOPE, 1);
    if (thread->skipped_scopes++ == 0)
        thread->scope_before_skipped = thread->view.scope;
    thread->view.scope = NULL;
    return NULL;
}

static int64_t end_skipped(struct srg_thread *thread)
{
    if (thread->skipped_scopes > 1)
        thread->skipped_scopes--;
    else
        stop_skipping(thread);
    return 0;
}

/* Ends the innermost scope that is `node` or, without that, has the name. */
static int64_t end_matching(struct srg_thread *thread, const struct statreg_node_ *node,
                            const char *name)
{
    const struct statreg_node_ *innermost =
        thread->skipped_scopes ? thread->scope_before_skipped : thread->view.scope;
    for (const struct statreg_node_ *open = innermost; open && open->parent; open = open->parent) {
        if (node ? open == node : !name || strcmp(statreg_node_name_(open), name) == 0) {
            for (const struct statreg_node_ *inner = innermost; inner != open;
                 inner = inner->parent)
                srg_tangle_note(inner);
            unwind_to(thread, open, "not_ended");
            return close_innermost(thread);
        }
    }
    count_mismatch("not_open", name);
    return 0;
}

/* The node may be another thread's, so only its name, which never changes, is read. */
int64_t statreg_end_slowly_(const struct statreg_node_ *node)
{
    struct srg_thread *thread = srg_this_thread();
    return node ? end_matching(thread, node, statreg_node_name_(node)) : end_skipped(thread);
}

int64_t statreg_end_named_slowly_(const char *name)
{
    struct srg_thread *thread = srg_this_thread();
    return thread->skipped_scopes ? end_skipped(thread) : end_matching(thread, NULL, name);
}

void statreg_profile_pause(void)
{
    __atomic_fetch_or(&statreg_clock_.switches, STATREG_PAUSED_, __ATOMIC_RELAXED);
}

void statreg_profile_resume(void)
{
    __atomic_fetch_and(&statreg_clock_.switches, ~(uint64_t)STATREG_PAUSED_, __ATOMIC_RELAXED);
}
