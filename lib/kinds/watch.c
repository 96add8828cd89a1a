/* Callback gauges and counters. */
#include "base/error.h"
#include "kinds/kinds.h"
#include "live/file.h"
#include "snapshot/decimals.h"
#include "snapshot/kinds.h"

static void set_gauge(statreg_watch *watch)
{
    int64_t word;
    if (!watch->measure(watch, &word))
        return;
    srg_record_gauge(watch->handle.entry_, word, 0);
    struct srg_card *card = watch->handle.entry_->state->track.ledger.card;
    /* Release: a reader that sees this time sees a value at least as new. */
    if (card && __atomic_exchange_n(&card->called_ns, srg_wall_ns(), __ATOMIC_RELEASE) < 0)
        __atomic_fetch_add(&srg_live->key_changes, 1, __ATOMIC_RELEASE); /* only now does it show */
}

statreg_watch *srg_watch_new(statreg_registry *registry, enum statreg_kind kind, const char *name,
                             const struct statreg_options *options, statreg_watch pattern)
{
    if (!pattern.read && !pattern.read_real && !pattern.of_process) {
        srg_fail(-EFAULT, "the callback is NULL");
        return NULL;
    }
    pattern.update = srg_kinds[kind].is_gauge ? set_gauge : srg_watch_count;
    return srg_watch_add(registry, kind, name, options, pattern);
}

static bool measure_integer(const statreg_watch *watch, int64_t *word)
{
    *word = watch->read(watch->context);
    return true;
}

static bool measure_real(const statreg_watch *watch, int64_t *word)
{
    *word = statreg_real_bits_(watch->read_real(watch->context));
    return true;
}

static bool measure_steps(const statreg_watch *watch, int64_t *word)
{
    const struct statreg_entry *entry = watch->handle.entry_;
    if (measure_real(watch, word) && srg_steps_of(*word, srg_entry_options(entry)->decimals, word))
        return true;
    srg_drop(srg_entry_registry(entry), SRG_DROP_OUT_OF_RANGE, 1);
    return false;
}

statreg_watch *statreg_watch_new(statreg_registry *registry, const char *name,
                                 const struct statreg_options *options,
                                 int64_t (*read)(void *context), void *context)
{
    return srg_watch_new(
        registry, STATREG_GAUGE, name, options,
        (statreg_watch){.read = read, .context = context, .measure = measure_integer});
}

statreg_watch *statreg_watch_new_real(statreg_registry *registry, const char *name,
                                      const struct statreg_options *options,
                                      double (*read)(void *context), void *context)
{
    return srg_watch_new(
        registry, STATREG_REAL_GAUGE, name, options,
        (statreg_watch){.read_real = read, .context = context, .measure = measure_real});
}

statreg_watch *statreg_watch_new_counter(statreg_registry *registry, const char *name,
                                         const struct statreg_options *options,
                                         int64_t (*read)(void *context), void *context)
{
    return srg_watch_new(
        registry, STATREG_COUNTER, name, options,
        (statreg_watch){.read = read, .context = context, .measure = measure_integer});
}

statreg_watch *statreg_watch_new_real_counter(statreg_registry *registry, const char *name,
                                              const struct statreg_options *options,
                                              double (*read)(void *context), void *context)
{
    return srg_watch_new(
        registry, STATREG_REAL_COUNTER, name, options,
        (statreg_watch){.read_real = read, .context = context, .measure = measure_steps});
}
