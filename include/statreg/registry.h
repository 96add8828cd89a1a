/* A registry maps keys to stats. Most programs need only the global one. */
#ifndef STATREG_REGISTRY_H
#define STATREG_REGISTRY_H

#include <statreg/options.h>

STATREG_BEGIN_

/*
 * Gives the global registry. It is never NULL, is ready before main and is never freed. The call is
 * async-signal-safe.
 *
 * What the library cannot record as asked, it counts in statreg/dropped/<cause>. Each such counter
 * appears when it is first needed, and does not count toward the limit on keys. Those marked
 * (global) are always in this registry; the others are in the registry of the stat concerned.
 *
 * - key_limit: keys refused at the limit.
 * - no_memory: keys and updates lost for lack of memory. A counter's update is never lost, since it
 *   goes to a word that threads share.
 * - negative: negative samples given to a histogram.
 * - out_of_range: real samples that were NaN, infinite or too large for their decimals, and
 *   durations past 292 years.
 * - clock: durations taken as 0 because the clock stepped back.
 * - short_durations: durations recorded as 0 because they were under half of their stat's unit.
 * - fields{group,field,cause}: fields of groups that failed to open, other than for memory or the
 *   limit on keys.
 * - options: opens whose bounds or details, or a field's labels, had a count of 0.
 * - unread_keys: released keys removed before some reader had their last counts.
 * - labels: lookups in a family whose values are too few, too many or make no valid key, or that
 *   ask for another kind.
 * - fork: samples that a forked child discarded, because the fork caught their thread in an update.
 * - region_time: negative or non-finite times given to a region.
 * - work: times that a region's work reached its limit.
 * - scopes (global): scopes that were too deep, or could get no key.
 * - tangled_scopes (global): those of them that were refused a new path, because the scopes around
 *   them keep ending out of order.
 * - events (global): trace events whose name is invalid, is one too many or finds no memory, and a
 *   span's surplus arguments. Overwritten events count in the capture instead.
 * - timeline_calls (global): calls that a timeline had no room or memory for, or that came during
 *   its free.
 * - graph_records (global): timeline records that a graph had no room or memory for.
 * - declarations (global): names and labels of entities, and freed pipelines, that the trace had no
 *   room or memory for.
 * - exceptions: C++ exceptions thrown by a watch, or by a sink (global). This one does count toward
 *   the limit on keys.
 */
STATREG_API statreg_registry *statreg_global(void);

/*
 * Makes an empty registry, whose keys no other registry shows. Scopes and the live file are for the
 * global registry alone.
 */
STATREG_API statreg_registry *statreg_registry_new(void);

/*
 * Frees a registry with its keys, readers and watches. Its handles and slots must not be used or
 * released afterwards; its snapshots stay valid. Free its families and pipelines, and stop its
 * reporters and servers, first. The global registry is left alone.
 */
STATREG_API void statreg_registry_free(statreg_registry *registry);

/*
 * Adds n to a counter by name, and creates it if need be. A key used by name stays for the life of
 * the registry. Once the key exists the call waits for no lock. For a key that a handle created, it
 * may take a lock that is free, and allocate, until it has cached the key.
 *
 * Every call that creates a key can fail in these ways:
 *
 *     -EFAULT        the key or the registry is NULL
 *     -EINVAL        the key is empty, or the options are wrong
 *     -ENAMETOOLONG  the key is longer than STATREG_MAX_KEY
 *     -EILSEQ        the key is not UTF-8
 *     -EPROTOTYPE    the key exists as another kind, or lacks the buckets or `range` asked for
 *     -EEXIST        a flat key would collide, as counter "x/sum" does with avg "x"
 *     -ENOSPC        the registry holds as many keys as it may
 *     -ENOMEM        there is no memory for it
 */
STATREG_API int statreg_add(statreg_registry *registry, const char *key, int64_t n);

/*
 * A slot is the part of a counter that all threads share, and that a signal handler may update.
 * Readers see the slot plus what threads added through handles. Only the slot's own calls and
 * statreg_update change it; a reset does not.
 */
typedef struct statreg_slot statreg_slot;

/*
 * Gives a counter's slot. It finds or creates the counter as statreg_add does, so call it before
 * the signal can come, and not in the handler. On failure *slot is a harmless dummy.
 */
STATREG_API int statreg_slot_get(statreg_registry *registry, const char *key, statreg_slot **slot);

/*
 * Change or read a slot atomically. They are wait-free and async-signal-safe. Add returns the new
 * value, and exchange the old.
 *
 * After an exchange, every reader counts the slot from its new value, whatever it had reset before.
 * While a thread is stalled inside an exchange, readers that reset get none of that slot's new
 * counts.
 */
STATREG_API int64_t statreg_slot_add(statreg_slot *slot, int64_t n);
STATREG_API int64_t statreg_slot_exchange(statreg_slot *slot, int64_t value);
STATREG_API int64_t statreg_slot_load(const statreg_slot *slot);

/*
 * Caps the number of keys in a registry. Keys that exist stay, and released ones do not count. An
 * open past the limit gives -ENOSPC and a harmless handle, and counts in statreg/dropped/key_limit.
 */
STATREG_API int statreg_set_key_limit(statreg_registry *registry, size_t limit);
#define STATREG_DEFAULT_KEY_LIMIT ((size_t)1 << 22)

/*
 * Caps the released keys that wait for a reader. The cap is `limit`, or the most keys that have had
 * owners at once if that is more. Past it the oldest go. Those whose last counts a reader had not
 * yet seen count in statreg/dropped/unread_keys.
 */
STATREG_API int statreg_set_released_limit(statreg_registry *registry, size_t limit);
#define STATREG_DEFAULT_RELEASED_LIMIT ((size_t)1 << 16)

/*
 * Forgets, for every reader, all that was counted so far. Keys, handles and gauge values stay. A
 * pre-fork worker calls this so as not to report its parent's counts.
 *
 * Without it, a forked child keeps its parent's figures, with two exceptions. If the fork caught
 * another thread updating a stat that has a min and max, the child discards that thread's
 * unpublished samples of it, and counts them in statreg/dropped/fork. And other threads' open
 * scopes keep the time already published, but never end.
 *
 * A fork goes ahead of every thread that waits to publish, so it waits for one publish at most.
 * Threads that create or release keys wait with it.
 */
STATREG_API int statreg_restart(statreg_registry *registry);

STATREG_END_

#ifdef STATREG_NO_LIBRARY_
#include <statreg/private/disabled/registry.h>
#endif

#endif
