/* A registry maps keys to stats. Most programs need only the global one. */
#ifndef STATREG_REGISTRY_H
#define STATREG_REGISTRY_H

#include <statreg/options.h>

STATREG_BEGIN_

/* Never NULL, ready before main and never freed. Async-signal-safe. */
STATREG_API statreg_registry *statreg_global(void);

STATREG_API statreg_registry *statreg_registry_new(void);

/*
 * Frees a registry with its keys, readers and watches. Its handles and slots must not be used or
 * released afterwards; its snapshots stay valid. Free its families and pipelines, and stop its
 * reporters and servers, first. The global registry is left alone.
 */
STATREG_API void statreg_registry_free(statreg_registry *registry);

/*
 * Adds n to a counter, creating it if need be. Once the key exists it waits for no lock, though it
 * may take a free one and allocate until it has cached the key. A key used by name stays for the
 * life of the registry.
 *
 * Every call that creates a key can fail in these ways:
 *   -EFAULT        the key or the registry is NULL
 *   -EINVAL        the key is empty, or the options are wrong
 *   -ENAMETOOLONG  the key is longer than STATREG_MAX_KEY
 *   -EILSEQ        the key is not UTF-8
 *   -EPROTOTYPE    the key exists as another kind, or lacks the buckets or the `range` asked for
 *   -EEXIST        a flat key would collide, as counter "x/sum" does with avg "x"
 *   -ENOSPC        the registry holds as many keys as it may
 *   -ENOMEM
 */
STATREG_API int statreg_add(statreg_registry *registry, const char *key, int64_t n);

/*
 * The shared atomic part of a counter. Readers see the slot plus what threads added through
 * handles. Only the calls below and statreg_update change a slot; a reset does not. After an
 * exchange, every reader counts the slot from its new value, whatever it had reset before.
 */
typedef struct statreg_slot statreg_slot;

/* Finds or creates a counter, as statreg_add does. On failure *slot is a harmless dummy. */
STATREG_API int statreg_slot_get(statreg_registry *registry, const char *key, statreg_slot **slot);

/* These three are wait-free and async-signal-safe. Add returns the new value, exchange the old. */
STATREG_API int64_t statreg_slot_add(statreg_slot *slot, int64_t n);
STATREG_API int64_t statreg_slot_exchange(statreg_slot *slot, int64_t value);
STATREG_API int64_t statreg_slot_load(const statreg_slot *slot);

#define STATREG_DEFAULT_KEY_LIMIT ((size_t)1 << 22)

/* Caps the number of keys. Keys that exist stay; a refusal counts in statreg/dropped/key_limit. */
STATREG_API int statreg_set_key_limit(statreg_registry *registry, size_t limit);

#define STATREG_DEFAULT_RELEASED_LIMIT ((size_t)1 << 16)

/*
 * Caps the released keys that wait for a reader, at `limit` or the most keys that have had owners
 * at once, whichever is more. Past that the oldest go, and count in statreg/dropped/unread_keys.
 */
STATREG_API int statreg_set_released_limit(statreg_registry *registry, size_t limit);

/*
 * Forgets, for every reader, all that was counted so far. Keys, handles and gauge values stay.
 * A pre-fork worker calls this so as not to report its parent's counts.
 */
STATREG_API int statreg_restart(statreg_registry *registry);

STATREG_END_

#ifdef STATREG_NO_LIBRARY_
#include <statreg/private/disabled/registry.h>
#endif

#endif
