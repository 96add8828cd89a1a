/* A callback gauge. */
#include "kinds/kinds.h"
#include "live/file.h"

static void set_gauge(const statreg_watch *watch)
{
    if (watch->read)
        statreg_gauge_set(&watch->gauge, watch->read(watch->context));
    else
        statreg_real_gauge_set(&watch->real_gauge, watch->read_real(watch->context));
    struct srg_card *card = watch->gauge.handle.entry_->state->track.ledger.card;
    /* Release: a reader that sees this time sees a value at least as new. */
    if (card && __atomic_exchange_n(&card->called_ns, srg_wall_ns(), __ATOMIC_RELEASE) < 0)
        __atomic_fetch_add(&srg_live->key_changes, 1, __ATOMIC_RELEASE); /* only now does it show */
}

statreg_watch *statreg_watch_new(statreg_registry *registry, const char *name,
                                 const struct statreg_options *options,
                                 int64_t (*read)(void *context), void *context)
{
    return srg_watch_add(registry, STATREG_GAUGE, name, options,
                         (statreg_watch){.read = read, .context = context, .set_gauge = set_gauge});
}

statreg_watch *statreg_watch_new_real(statreg_registry *registry, const char *name,
                                      const struct statreg_options *options,
                                      double (*read)(void *context), void *context)
{
    return srg_watch_add(
        registry, STATREG_REAL_GAUGE, name, options,
        (statreg_watch){.read_real = read, .context = context, .set_gauge = set_gauge});
}
