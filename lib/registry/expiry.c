/*
 * Expiring the idle members of a family.
 *
 * A member is one owner of its key, and expiry only ends that ownership. The key then goes as any
 * released key does, once the readers have its last counts. So expiry is safe and exact if no
 * thread can update through a member after its ownership has ended. There are four ways to a
 * member:
 *
 *   STAT_EVENT           looks it up and updates it within one epoch
 *   statreg_family_open  becomes another owner of the key, within the epoch of its lookup
 *   STAT_DURATION        adds SRG_HELD_ONCE to its state, and takes that off after its update
 *   statreg_*_in         sets SRG_KEPT for good, since that handle lasts as long as the family
 *
 * Each also sets SRG_USED, which a publish clears, noting the time. A member expires by an exchange
 * of a state of 0 for SRG_EXPIRED, so a held or kept one never does, and no claim succeeds after.
 * A lookup whose claim fails adds a new member, under the keys lock. That one owns the same key if
 * the key is still there, and else starts a new key from nothing.
 *
 * A thread may stall within its epoch, between its claim and its update, for so long that the
 * member expires. So expiry only replaces the roster with one that lacks the member. The ownership
 * ends, and the memory is freed, when every epoch that could have seen the old roster has ended.
 * The stalled update precedes that, and so counts. Nobody waits for an epoch.
 *
 * Lastly, a registry throws out released keys that are too many, read or not. So no more members
 * expire than it has room for, and the rest stay until the slowest reader has caught up.
 */
#include "registry/expiry.h"

#include <sys/param.h>

/* The members that one publish took from one family, with the roster that they were in. */
struct srg_expired {
    ck_epoch_entry_t retired;
    CK_LIST_ENTRY(srg_expired) link;
    const statreg_family *family; /* NULL once they own no keys */
    struct srg_roster *roster;
    size_t count;
    struct srg_member *members[];
};

struct scan {
    statreg_family *family;
    struct srg_instant now;
    size_t room, idle;
    struct srg_expired *expired;
    struct srg_roster *remaining;
    bool out_of_memory;
};

bool srg_usage_claim(struct statreg_usage_ *usage, uint64_t claim)
{
    uint64_t state = __atomic_load_n(&usage->state, __ATOMIC_RELAXED);
    while (!(state & SRG_EXPIRED)) {
        uint64_t claimed = (state | SRG_USED | (claim & SRG_KEPT)) + (claim & SRG_HELD_ONCE);
        if (claimed == state || __atomic_compare_exchange_n(&usage->state, &state, claimed, true,
                                                            __ATOMIC_RELAXED, __ATOMIC_RELAXED))
            return true;
    }
    return false;
}

void statreg_member_let_go_(struct statreg_usage_ *usage)
{
    if (__atomic_load_n(&usage->state, __ATOMIC_RELAXED) < SRG_HELD_ONCE)
        return; /* its family does not expire */
    srg_usage_claim(usage, 0);
    SRG_HAND_OVER(usage);
    /* Release: the holder's update precedes the exchange in mark_if_idle. */
    __atomic_fetch_sub(&usage->state, SRG_HELD_ONCE, __ATOMIC_RELEASE);
}

static void mark_if_idle(void *member, void *context)
{
    struct scan *scan = context;
    struct statreg_usage_ *usage = srg_member_usage(scan->family, member);
    uint64_t state = __atomic_load_n(&usage->state, __ATOMIC_RELAXED);
    if (state & SRG_USED) {
        __atomic_fetch_and(&usage->state, ~(uint64_t)SRG_USED, __ATOMIC_RELAXED);
        srg_advance(&usage->idle_since, scan->now);
        return;
    }
    if (state || scan->idle == scan->room ||
        srg_elapsed(usage->idle_since, scan->now) < scan->family->idle_ns)
        return;
    /* Acquire: pairs with statreg_member_let_go_. */
    if (__atomic_compare_exchange_n(&usage->state, &state, SRG_EXPIRED, false, __ATOMIC_ACQUIRE,
                                    __ATOMIC_RELAXED)) {
        SRG_TAKE_OVER(usage);
        scan->idle++;
    }
}

static void unmark(void *member, void *family)
{
    __atomic_fetch_and(&srg_member_usage(family, member)->state, ~(uint64_t)SRG_EXPIRED,
                       __ATOMIC_RELAXED);
}

static void sort_out(void *member, void *context)
{
    struct scan *scan = context;
    const struct statreg_usage_ *usage = srg_member_usage(scan->family, member);
    if (__atomic_load_n(&usage->state, __ATOMIC_RELAXED) & SRG_EXPIRED)
        scan->expired->members[scan->expired->count++] = member;
    else if (!scan->out_of_memory)
        scan->out_of_memory = !srg_roster_add(&scan->remaining, member, srg_member_hash);
}

static void forget_expired(struct srg_expired *expired)
{
    CK_LIST_REMOVE(expired, link);
    expired->family = NULL;
}

static void give_up_keys(struct srg_expired *expired)
{
    for (size_t i = 0; i < expired->count; i++)
        srg_disown_expired(expired->members[i]->handle.entry_);
    forget_expired(expired);
}

static void destroy_expired(ck_epoch_entry_t *retired)
{
    struct srg_expired *expired = (struct srg_expired *)retired;
    if (expired->family)
        give_up_keys(expired);
    for (size_t i = 0; i < expired->count; i++)
        free(expired->members[i]);
    srg_roster_free(expired->roster, NULL);
    free(expired);
}

/* Gives how many members it expired. Without memory it leaves them for next time. */
static size_t expire_family(statreg_family *family, struct srg_instant now, size_t room)
{
    struct scan scan = {.family = family, .now = now, .room = room};
    srg_roster_each(family->members, mark_if_idle, &scan);
    if (!scan.idle)
        return 0;
    if ((scan.expired = malloc(sizeof *scan.expired + scan.idle * sizeof(void *)))) {
        *scan.expired = (struct srg_expired){.family = family, .roster = family->members};
        srg_roster_each(family->members, sort_out, &scan);
    }
    if (!scan.expired || scan.out_of_memory) {
        srg_roster_each(family->members, unmark, family);
        srg_roster_free(scan.remaining, NULL);
        free(scan.expired);
        return 0;
    }
    /* Release: pairs with srg_roster_find. */
    __atomic_store_n(&family->members, scan.remaining, __ATOMIC_RELEASE);
    CK_LIST_INSERT_HEAD(&family->registry->expired, scan.expired, link);
    srg_retire(&scan.expired->retired, destroy_expired);
    return scan.idle;
}

void srg_expire(statreg_registry *registry)
{
    if (!__atomic_load_n(&registry->had_expiry, __ATOMIC_RELAXED))
        return;
    struct srg_instant now = srg_instant_now();
    srg_lock_publish();
    srg_sweep_expired(registry);
    srg_lock_keys();
    size_t room = srg_room_for_releases(registry);
    for (struct srg_expired *old = CK_LIST_FIRST(&registry->expired); old;
         old = CK_LIST_NEXT(old, link))
        room -= MIN(room, old->count);
    for (statreg_family *family = CK_LIST_FIRST(&registry->expiring); family;
         family = CK_LIST_NEXT(family, expiring))
        room -= expire_family(family, now, room);
    srg_reclaim();
    srg_unlock_both();
}

void srg_expiry_add(statreg_family *family)
{
    srg_lock_keys();
    CK_LIST_INSERT_HEAD(&family->registry->expiring, family, expiring);
    __atomic_store_n(&family->registry->had_expiry, true, __ATOMIC_RELAXED);
    srg_unlock_keys();
}

void srg_expiry_remove(statreg_family *family)
{
    srg_lock_keys();
    CK_LIST_REMOVE(family, expiring);
    for (struct srg_expired *old = CK_LIST_FIRST(&family->registry->expired), *next; old;
         old = next) {
        next = CK_LIST_NEXT(old, link);
        if (old->family == family)
            give_up_keys(old);
    }
    srg_unlock_keys();
}

void srg_expiry_abandon(statreg_registry *registry)
{
    while (!CK_LIST_EMPTY(&registry->expired))
        forget_expired(CK_LIST_FIRST(&registry->expired));
}
