/*
 * A thread's stack of scopes is its frames, if it has any, and then the chain of parents from its
 * innermost node. Scopes that cannot be recorded, and all inside them, are only counted. Meanwhile
 * the view shows no node, which keeps the inlined calls away.
 */
#define STATREG_PUBLIC_SCOPE_
/* bpftrace -p confuses the sites of a probe that is in two modules of a process. */
#define STATREG_PROVIDER_ "libstatreg"
#include <statreg/scope.h>
#include <string.h>

#include "base/error.h"
#include "profile/frame.h"
#include "profile/node.h"
#include "profile/scope.h"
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

static struct statreg_node_ *innermost_recorded(const struct srg_thread *thread)
{
    return thread->skipped_scopes ? thread->scope_before_skipped : thread->view.scope;
}

void srg_stop_skipping(struct srg_thread *thread)
{
    if (thread->skipped_scopes) {
        thread->skipped_scopes = 0;
        thread->view.scope = thread->scope_before_skipped;
    }
}

static void close_mismatched(struct srg_thread *thread, const char *cause)
{
    const char *name = statreg_node_name_(thread->view.scope);
    srg_close_innermost(thread);
    count_mismatch(cause, name);
}

void srg_scopes_unwind(struct srg_thread *thread, const char *cause)
{
    srg_stop_skipping(thread);
    while (thread->view.scope && thread->view.scope->parent)
        close_mismatched(thread, cause);
    srg_frames_free(&thread->frames);
}

/* A fiber outlives the thread, and keeps its scopes. */
static void close_at_exit(struct srg_thread *thread)
{
    statreg_fiber_switch(NULL);
    srg_scopes_unwind(thread, "thread_exit");
}

void srg_scopes_start(struct srg_thread *thread)
{
    if (!thread->view.scope && !thread->skipped_scopes && (thread->view.scope = srg_node_root()))
        thread->before_exit = close_at_exit;
}

static struct statreg_node_ *begin_skipped(struct srg_thread *thread)
{
    srg_drop(statreg_global(), SRG_DROP_SCOPE, 1);
    if (thread->skipped_scopes++ == 0)
        thread->scope_before_skipped = thread->view.scope;
    thread->view.scope = NULL;
    return NULL;
}

struct statreg_node_ *statreg_begin_slowly_(const char *name)
{
    SRG_KEEP_ERRORS;
    struct srg_thread *thread = srg_this_thread();
    srg_scopes_start(thread);
    struct statreg_node_ *node =
        thread->view.scope ? srg_node_child(thread->view.scope, name) : NULL;
    if (!node)
        return begin_skipped(thread);
    statreg_open_node_(&thread->view, node);
    return node;
}

/* The node that a scope with these flags gets under `parent`, or NULL. */
static struct statreg_node_ *node_under(struct statreg_node_ *parent, const char *name,
                                        unsigned flags)
{
    if (!parent || !name || flags & ~(unsigned)(STATREG_SCOPE_CPU | STATREG_SCOPE_FOLD))
        return NULL;
    size_t length = strlen(name);
    for (struct statreg_node_ *open = parent; flags & STATREG_SCOPE_FOLD && open->parent;
         open = open->parent)
        if (statreg_node_is_(open, name, length))
            return open;
    struct statreg_node_ *node = statreg_cached_child_(parent, name);
    return node ? node : srg_node_child(parent, name);
}

struct statreg_node_ *statreg_begin_under_(const statreg_path *path, const char *name,
                                           unsigned flags)
{
    SRG_KEEP_ERRORS;
    struct srg_thread *thread = srg_this_thread();
    srg_scopes_start(thread);
    struct statreg_node_ *innermost = thread->view.scope, *parent = innermost;
    if (path && innermost)
        parent = srg_node_here(srg_node_root_of(innermost), (const struct statreg_node_ *)path);
    struct statreg_node_ *node = node_under(parent, name, flags);
    if (!node)
        return begin_skipped(thread);

    bool is_parallel = path && (parent != (const struct statreg_node_ *)path ||
                                !srg_node_holds(parent, innermost));
    if (node->parent == innermost && !(flags & STATREG_SCOPE_CPU) && !is_parallel)
        statreg_open_node_(&thread->view, node);
    else if (srg_frames_gather(thread))
        srg_frame_open(thread, node, flags & STATREG_SCOPE_CPU, is_parallel);
    else
        return begin_skipped(thread);
    return node;
}

const statreg_path *statreg_scope_path(void)
{
    SRG_KEEP_ERRORS;
    struct srg_thread *thread = srg_this_thread();
    srg_scopes_start(thread);
    return (const statreg_path *)innermost_recorded(thread);
}

static int64_t end_skipped(struct srg_thread *thread)
{
    if (thread->skipped_scopes > 1)
        thread->skipped_scopes--;
    else
        srg_stop_skipping(thread);
    return 0;
}

static bool is_wanted_scope(const struct statreg_node_ *open, const struct statreg_node_ *node,
                            const char *name)
{
    return node ? srg_node_same_path(open, node)
                : !name || strcmp(statreg_node_name_(open), name) == 0;
}

/* How many scopes are open inside the wanted one, or SIZE_MAX if it is not open. */
static size_t scopes_inside(const struct srg_thread *thread, const struct statreg_node_ *node,
                            const char *name)
{
    const struct statreg_node_ *framed = srg_framed_node(&thread->frames);
    size_t inside = 0;
    for (const struct statreg_node_ *open = innermost_recorded(thread);
         open != framed && open->parent; open = open->parent, inside++)
        if (is_wanted_scope(open, node, name))
            return inside;
    for (size_t i = thread->frames.count; i-- > 0; inside++)
        if (is_wanted_scope(thread->frames.items[i].node, node, name))
            return inside;
    return SIZE_MAX;
}

/* Ends the innermost scope that has the path of `node` or, without that, the name. */
static int64_t end_matching(struct srg_thread *thread, const struct statreg_node_ *node,
                            const char *name)
{
    size_t inside = scopes_inside(thread, node, name);
    /* A switch without memory turns open scopes into skipped ones, whose blocks still have nodes.
     */
    if (inside == SIZE_MAX && thread->skipped_scopes)
        return end_skipped(thread);
    if (inside == SIZE_MAX) {
        count_mismatch("not_open", name);
        return 0;
    }
    srg_stop_skipping(thread);
    for (; inside; inside--) {
        srg_tangle_note(thread->view.scope);
        close_mismatched(thread, "not_ended");
    }
    return srg_close_innermost(thread);
}

/* The node may be another thread's, so only its path and name, which never change, are read. */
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

int statreg_profile_reset(statreg_registry *registry)
{
    int error = registry == statreg_global() ? srg_open_root_timer() : 0;
    return error ? error : srg_reset_profile(registry);
}
