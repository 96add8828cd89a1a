/* Publishing. All that can fail comes first, so that a failure resets nothing. */
#include <string.h>
#include <sys/param.h>

#include "base/array.h"
#include "base/error.h"
#include "lane/lane.h"
#include "registry/exemplars.h"
#include "registry/expiry.h"
#include "registry/reader.h"
#include "snapshot/kinds.h"
#include "snapshot/snapshot.h"

#define PUBLISH_PREFETCH_DISTANCE ((size_t)8)

static struct srg_account *account_for(struct srg_state *state, struct srg_interval *interval)
{
    return interval && interval->in_use ? &interval->account : &state->track.ledger.total;
}

/* Counts, once until the reader resets it, work that the reader would see capped. */
static bool counts_saturation(const struct srg_state *state, struct srg_tally *tally)
{
    if (!tally->squares.words[SRG_WORK_CARRY] || tally->saturation_counted ||
        !srg_kind_has(srg_entry_kind(state->handle.entry_), STATREG_FIGURE_WORK))
        return false;
    tally->saturation_counted = true;
    srg_drop(state->registry, SRG_DROP_WORK, 1);
    return true;
}

/* Avgs and histograms have nothing but their account, so an idle one costs one look at that. */
static bool needs_nothing(const struct srg_state *state, const struct srg_interval *interval,
                          unsigned flags)
{
    return (state->track.shape == SRG_PACKED || state->track.shape == SRG_BINNED_CELL) &&
           (!(flags & STATREG_RESET) || (interval->in_use && !interval->account.stamp));
}

/* Gives -EAGAIN if it counted a drop, which belongs in this snapshot. */
static int prepare_states(statreg_reader *reader, statreg_snapshot *out, unsigned flags)
{
    struct srg_state *const *states = reader->view->states;
    size_t count = srg_listed_states(reader->view);
    bool dropped = false, same_keys = out->catalog == &reader->view->catalog;
    if (!srg_grow(&reader->outdated, &reader->outdated_room, count, sizeof *reader->outdated))
        return srg_no_memory();
    reader->outdated_count = 0;
    for (size_t i = 0; i < count; i++) {
        if (i + 2 * PUBLISH_PREFETCH_DISTANCE < count) {
            __builtin_prefetch(&states[i + 2 * PUBLISH_PREFETCH_DISTANCE]->track.ledger);
            __builtin_prefetch(states[i + PUBLISH_PREFETCH_DISTANCE]->track.ledger.intervals);
            __builtin_prefetch(&out->records[i + PUBLISH_PREFETCH_DISTANCE].stamp);
        }
        struct srg_ledger *ledger = &states[i]->track.ledger;
        struct srg_interval *interval = srg_interval_find(ledger, reader);
        if (flags && !interval && !(interval = srg_interval_new(ledger, reader)))
            return srg_no_memory();
        struct srg_account *account = account_for(states[i], interval);
        if (!srg_account_is_in(account, &out->records[i])) {
            if (!srg_record_reserve(&out->records[i], srg_account_bin_count(account)))
                return srg_no_memory();
            dropped |= counts_saturation(states[i], &account->tally);
        } else if (same_keys && needs_nothing(states[i], interval, flags)) {
            continue;
        }
        reader->outdated[reader->outdated_count++] = (uint32_t)i;
    }
    return dropped ? -EAGAIN : 0;
}

static bool reserve_baselines(statreg_reader *reader, const struct srg_inventory *inventory)
{
    size_t values = reader->view->catalog.value_count;
    if (!srg_grow(&reader->baselines, &reader->baseline_count, values, sizeof(uint64_t)) ||
        !srg_grow(&reader->slot_baselines, &reader->slot_baseline_count, values / SRG_BLOCK_SIZE,
                  sizeof(void *)))
        return false;
    for (const struct srg_block *block = inventory->blocks.first; block; block = block->next) {
        if (block->first_value >= values || !srg_block_slots(block))
            continue;
        struct srg_slot_baseline **own =
            &reader->slot_baselines[block->first_value / SRG_BLOCK_SIZE];
        if (!*own && !(*own = calloc(SRG_BLOCK_SIZE, sizeof **own)))
            return false;
    }
    return true;
}

static int prepare_publish(statreg_reader *reader, const struct srg_inventory *inventory,
                           statreg_snapshot *out, unsigned flags, struct srg_instant now)
{
    if (__atomic_load_n(&reader->registry->closing_count, __ATOMIC_RELAXED) &&
        srg_try_lock_keys()) {
        srg_states_close_released(reader->registry);
        srg_unlock_keys();
    }
    int error = srg_reader_refresh_view(reader, inventory);
    size_t states = srg_listed_states(reader->view);
    if (error || (states && (error = srg_states_collect(reader->view->states, states, now.ns))))
        return error;
    if (!srg_snapshot_reserve(out, reader->view->catalog.value_count, states) ||
        ((flags & STATREG_RESET || reader->baselines) && !reserve_baselines(reader, inventory)))
        return srg_no_memory();
    return prepare_states(reader, out, flags);
}

/* A gauge that a reader has zeroed shows again once it is updated. */
static int64_t read_gauge(struct srg_state *state, struct srg_interval *own, unsigned flags)
{
    /* Acquire: pairs with statreg_gauge_mark_updated_. */
    if (__atomic_load_n(&state->words->updated, __ATOMIC_RELAXED) &&
        __atomic_exchange_n(&state->words->updated, 0, __ATOMIC_ACQUIRE))
        for (struct srg_interval *interval = state->track.ledger.intervals; interval;
             interval = interval->next)
            interval->gauge_zeroed = false;
    bool zeroed = own && own->gauge_zeroed;
    if (own && flags & STATREG_RESET_GAUGES)
        own->gauge_zeroed = true;
    return zeroed ? 0 : __atomic_load_n(&state->words->value, __ATOMIC_RELAXED);
}

static void copy_state(const statreg_reader *reader, struct srg_state *state, unsigned flags,
                       struct srg_record *record)
{
    const struct srg_key *key = srg_entry_key(state->handle.entry_);
    struct srg_interval *interval = srg_interval_find(&state->track.ledger, reader);
    const struct srg_account *account = account_for(state, interval);

    record->kept = srg_key_kept(key);
    record->word = srg_kinds[key->kind].is_gauge
                       ? read_gauge(state, interval, flags)
                       : __atomic_load_n(&state->words->value, __ATOMIC_RELAXED);
    if (!srg_account_is_in(account, record))
        srg_account_copy(account, record);
    if (interval && flags & STATREG_RESET) {
        srg_account_clear(&interval->account);
        interval->in_use = true;
    }
}

static void copy_states(statreg_reader *reader, statreg_snapshot *out, unsigned flags,
                        struct srg_instant until)
{
    uint64_t profiled_ns =
        MIN(srg_elapsed(reader->start, until), srg_elapsed(reader->registry->profile_start, until));
    for (size_t turn = 0; turn < reader->outdated_count; turn++) {
        size_t i = reader->outdated[turn];
        struct srg_state *state = reader->view->states[i];
        copy_state(reader, state, flags, &out->records[i]);
        if (__atomic_load_n(&state->counts_interval, __ATOMIC_RELAXED)) {
            out->records[i].tally.sum += profiled_ns;
            out->records[i].stamp = 0;
        }
    }
}

/* Only the baselines of `shown` move: any other value may belong to a key that is newer. */
static void subtract_baselines(uint64_t *restrict values, uint64_t *restrict baselines,
                               uint64_t shown, bool reset)
{
    if (reset && shown == UINT64_MAX) {
        for (size_t i = 0; i < 64; i++) {
            uint64_t total = values[i];
            values[i] = total - baselines[i];
            baselines[i] = total;
        }
        return;
    }
    for (size_t i = 0; i < 64; i++)
        values[i] -= baselines[i];
    for (; reset && shown; shown &= shown - 1)
        baselines[__builtin_ctzll(shown)] += values[__builtin_ctzll(shown)];
}

/* A block whose slots came after its baselines were reserved has had none at this publish. */
static void add_slots(statreg_reader *reader, const struct srg_block *block, const uint64_t *shown,
                      uint64_t *values, bool reset)
{
    const statreg_slot *slots = srg_block_slots(block);
    struct srg_slot_baseline none = {0}, *baselines = NULL;
    if (!slots || (reader->baselines &&
                   !(baselines = reader->slot_baselines[block->first_value / SRG_BLOCK_SIZE])))
        return;
    for (size_t word = 0; word < SRG_BLOCK_SIZE / 64; word++) {
        for (uint64_t left = shown[word]; left; left &= left - 1) {
            size_t i = word * 64 + (size_t)__builtin_ctzll(left);
            values[i] += srg_slot_read(&slots[i], baselines ? &baselines[i] : &none, reset);
        }
    }
}

static void copy_counters(statreg_reader *reader, const struct srg_inventory *inventory,
                          statreg_snapshot *out, bool reset)
{
    static const uint64_t none[SRG_BLOCK_SIZE / 64];
    const struct srg_listing *view = reader->view;
    srg_words_visit();
    for (const struct srg_block *block = inventory->blocks.first; block; block = block->next) {
        if (block->first_value >= view->catalog.value_count)
            continue;
        const uint64_t *shown = &view->shown[block->first_value / 64];
        if (memcmp(shown, none, sizeof none) == 0)
            continue;
        uint64_t *values = (uint64_t *)&out->values[block->first_value];
        srg_block_totals(block, block->position, SRG_BLOCK_SIZE, values);
        for (size_t i = 0; reader->baselines && i < SRG_BLOCK_SIZE; i += 64)
            subtract_baselines(&values[i], &reader->baselines[block->first_value + i],
                               shown[i / 64], reset);
        add_slots(reader, block, shown, values, reset);
    }
    srg_words_end_visit();
}

static void end_interval(statreg_reader *reader, const struct srg_inventory *inventory,
                         struct srg_instant now, unsigned flags)
{
    reader->has_published = true;
    reader->seen = inventory->releases;
    if (flags & STATREG_RESET) {
        reader->has_reset = true;
        srg_advance(&reader->start, now);
        if (reader->owner)
            reader->interval_began(reader->owner, now.ns);
    }
    if (flags & STATREG_RESET || reader->cumulative) {
        reader->taken = inventory->releases;
        srg_sweep(reader->registry);
    }
}

static int try_publish(statreg_reader *reader, statreg_snapshot *out, unsigned flags)
{
    int error = srg_drops_flush(reader->registry);
    if (error)
        return error;
    struct srg_instant now = srg_instant_now();
    struct srg_inventory inventory;

    srg_lock_publish();
    if (!(error = srg_take_inventory(reader->registry, &inventory)) &&
        !(error = prepare_publish(reader, &inventory, out, flags, now))) {
        copy_counters(reader, &inventory, out, flags & STATREG_RESET);
        copy_states(reader, out, flags, now);
        srg_exemplars_publish(reader, out);
        srg_snapshot_set_catalog(out, srg_catalog_hold(&reader->view->catalog));
        out->info = (struct statreg_snapshot_info){
            .time_ns = srg_wall_ns(),
            .interval_ns = srg_elapsed(reader->start, now),
            .reset = flags & STATREG_RESET,
        };
        end_interval(reader, &inventory, now, flags);
    }
    srg_unlock_publish();
    return error;
}

int statreg_reader_publish(statreg_reader *reader, statreg_snapshot *out, unsigned flags)
{
    if (!reader || !out)
        return srg_fail(-EFAULT, "the reader or the snapshot is NULL");
    bool skip_gauges = flags & STATREG_SKIP_GAUGE_CALLBACKS;
    flags &= ~STATREG_SKIP_GAUGE_CALLBACKS;
    if (flags & ~(STATREG_RESET | STATREG_RESET_GAUGES))
        return srg_fail(-EINVAL, "unknown flags for publish");
    if (flags & STATREG_RESET && reader->cumulative)
        return srg_fail(-EINVAL, "a cumulative reader cannot reset");
    if (srg_this_thread()->inherited_root)
        srg_this_lane(); /* so that a forked child's open scopes are found */
    srg_watches_run(reader->registry, skip_gauges);
    srg_expire(reader->registry);
    int error;
    while ((error = try_publish(reader, out, flags)) == -EAGAIN)
        continue;
    return error;
}

int statreg_publish(statreg_registry *registry, statreg_snapshot *out, unsigned flags)
{
    if (!registry)
        return srg_no_registry();
    srg_start();
    return statreg_reader_publish(&registry->default_reader, out, flags);
}
