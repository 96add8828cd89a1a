/* Finding and creating keys. */
#include <string.h>
#include <sys/param.h>

#include "base/array.h"
#include "base/error.h"
#include "lane/lane.h"
#include "registry/live.h"
#include "registry/named.h"
#include "snapshot/decimals.h"
#include "snapshot/kinds.h"

struct request {
    statreg_registry *registry;
    unsigned flags;
    bool names_decimals;
    struct srg_spelling key;
};

/* Fails if the key has no owner: only the keys lock may bring a key back. */
static bool join_owners(struct statreg_entry *entry, unsigned flags)
{
    uint32_t owners = __atomic_load_n(&entry->owners, __ATOMIC_ACQUIRE);
    /* Acquire: pairs with the store in revive. Too many owners overflow into a pin. */
    while (owners && !(owners & SRG_PINNED))
        if (__atomic_compare_exchange_n(&entry->owners, &owners,
                                        flags & SRG_PIN ? owners | SRG_PINNED : owners + 1, true,
                                        __ATOMIC_ACQUIRE, __ATOMIC_ACQUIRE))
            break;
    return owners != 0;
}

void srg_add_owner(struct statreg_entry *entry)
{
    join_owners(entry, 0);
}

static int check_request_match(const struct request *request, const struct statreg_entry *entry)
{
    const struct statreg_options *asked = &request->key.options, *kept = srg_entry_options(entry);
    if (srg_entry_key(entry)->declared_kind != request->key.kind)
        return srg_fail(-EPROTOTYPE, "the key exists as another kind of stat");
    if (asked->label_count != kept->label_count ||
        (asked->label_count &&
         strcmp(request->key.name, srg_key_kept(srg_entry_key(entry))->name) != 0))
        return srg_fail(-EEXIST, "the key is spelt like another key with its labels");
    if (request->names_decimals && asked->decimals != kept->decimals)
        return SRG_FAIL_WITH(-EPROTOTYPE, "the key exists with %u decimals, not %u",
                             (unsigned)kept->decimals, (unsigned)asked->decimals);
    if ((asked->bound_count || asked->bucket_count) && !srg_same_buckets(asked, kept))
        return srg_fail(-EPROTOTYPE, "the key exists as a histogram with other buckets");
    if (asked->range && !kept->range)
        return srg_fail(-EPROTOTYPE, "the key exists as a gauge without a range");
    return 0;
}

/* Needs the keys lock or an epoch. */
static struct statreg_entry *find_entry(statreg_registry *registry, const char *text, size_t length)
{
    struct statreg_entry *entry = srg_table_find(&registry->table, text, length);
    return entry ? entry : srg_named_find(registry, text, length);
}

static bool make_findable(const struct request *request, struct statreg_entry *entry)
{
    return request->flags & SRG_PIN && !request->key.options.label_count
               ? srg_named_add(request->registry, entry)
               : srg_table_put(&request->registry->table, srg_entry_text(entry));
}

/* Leaves *found NULL if the answer needs the lock. */
static int find_without_lock(const struct request *request, struct statreg_entry **found)
{
    struct srg_lane *lane = srg_this_lane();
    if (!lane)
        return 0;
    srg_epoch_begin(&lane->epoch);
    struct statreg_entry *entry =
        find_entry(request->registry, request->key.text, request->key.length);
    int error = entry ? check_request_match(request, entry) : 0;
    if (entry && !error && join_owners(entry, request->flags))
        *found = entry;
    srg_epoch_end(&lane->epoch);
    return error;
}

static bool find_home(const struct request *request, struct statreg_entry *entry)
{
    statreg_registry *registry = request->registry;
    if (srg_entry_kind(entry) == STATREG_COUNTER) {
        if ((entry->block = srg_blocks_take(&registry->blocks, registry, &entry->position)))
            srg_block_attach_card(entry->block, entry->position,
                                  srg_card_for(registry, srg_entry_key(entry)));
        return entry->block;
    }
    if (!srg_state_open(entry, registry))
        return false;
    entry->state->warmup.target = request->key.options.warmup;
    return true;
}

static void discard_entry(statreg_registry *registry, struct statreg_entry *entry)
{
    if (srg_entry_kind(entry) == STATREG_COUNTER && entry->block) {
        srg_retire_card(registry, srg_block_detach_card(entry->block, entry->position));
        srg_blocks_give_back(&registry->blocks, entry->block, entry->position);
    } else if (entry->state) {
        srg_state_free(entry->state, false);
    }
    srg_key_drop(srg_entry_key(entry));
}

static uint32_t first_owner(unsigned flags)
{
    return flags & SRG_PIN ? SRG_PINNED : 1;
}

static const struct srg_key *find_in_registry_set(void *registry, const char *text, size_t length,
                                                  const struct statreg_options **options)
{
    const struct statreg_entry *entry = find_entry(registry, text, length);
    if (!entry)
        return NULL;
    *options = srg_entry_options(entry);
    return srg_entry_key(entry);
}

int srg_check_flat_keys_in(statreg_registry *registry, const char *key, enum statreg_kind kind,
                           const struct statreg_options *options)
{
    const struct srg_key_set set = {find_in_registry_set, registry, registry->flat_key};
    return srg_check_flat_keys(&set, key, kind, options);
}

static int create_entry(const struct request *request, struct statreg_entry **created)
{
    statreg_registry *registry = request->registry;
    const struct srg_spelling *spelling = &request->key;
    int error =
        srg_check_flat_keys_in(registry, spelling->text, spelling->kind, &spelling->options);
    if (error)
        return error;

    struct srg_key *key = srg_key_new(spelling, &registry->recent_options);
    if (!key)
        return srg_no_memory();
    struct statreg_entry *entry = srg_key_entry(key);
    entry->owners = first_owner(request->flags);
    if (!srg_grow(&registry->fresh, &registry->fresh_room, registry->fresh_count + 1,
                  sizeof(void *)) ||
        !find_home(request, entry) || !make_findable(request, entry)) {
        discard_entry(registry, entry);
        return srg_no_memory();
    }
    registry->fresh[registry->fresh_count++] = entry;
    registry->state_count += srg_entry_kind(entry) != STATREG_COUNTER;
    *created = entry;
    return 0;
}

static int revive(const struct request *request, struct statreg_entry *entry)
{
    if (srg_entry_kind(entry) != STATREG_COUNTER && !srg_state_open(entry, request->registry))
        return srg_no_memory();
    request->registry->released--;
    __atomic_store_n(&entry->released_at, 0, __ATOMIC_RELAXED);
    /* Release: pairs with join_owners. */
    __atomic_store_n(&entry->owners, first_owner(request->flags), __ATOMIC_RELEASE);
    return 0;
}

static int open_under_lock(const struct request *request, struct statreg_entry **opened)
{
    statreg_registry *registry = request->registry;
    struct statreg_entry *entry = find_entry(registry, request->key.text, request->key.length);
    int error = entry ? check_request_match(request, entry) : 0;
    if (error)
        return error;

    if (!entry || !join_owners(entry, request->flags)) {
        bool exempt = request->flags & SRG_OWN_STAT;
        if (!exempt && registry->owned - registry->own_stats >= registry->key_limit)
            return srg_fail(-ENOSPC, "the registry holds as many keys as its limit allows");
        __atomic_fetch_add(&registry->version, 1, __ATOMIC_RELAXED);
        if ((error = entry ? revive(request, entry) : create_entry(request, &entry)))
            return error;
        registry->owned++;
        registry->own_stats += exempt;
        registry->most_owned = MAX(registry->most_owned, registry->owned);
    }
    *opened = entry;
    return 0;
}

/* What an open asks for beyond the key, which may have been made without it. */
static int extend_entry(const struct request *request, struct statreg_entry *entry)
{
    const struct statreg_options *options = &request->key.options;
    if (options->detail_count)
        return srg_add_details(entry, options->details, options->detail_count, true);
    if (options->warmup)
        return srg_state_raise_warmup(entry->state, options->warmup);
    bool needs_slot = request->flags & SRG_WITH_SLOT && srg_entry_kind(entry) == STATREG_COUNTER;
    return needs_slot && !srg_block_make_slots(entry->block) ? srg_no_memory() : 0;
}

static int open_checked(const struct request *request, struct statreg_entry **entry)
{
    int error = find_without_lock(request, entry);
    if (!error && !*entry) {
        srg_lock_keys();
        error = open_under_lock(request, entry);
        srg_unlock_keys();
    }
    if (!error && (error = extend_entry(request, *entry))) {
        srg_disown(*entry);
        *entry = NULL;
    }
    return error;
}

int srg_open(statreg_registry *registry, enum statreg_kind kind, const char *name,
             const struct statreg_options *options, unsigned flags, struct statreg_entry **entry)
{
    struct request request; /* too large to zero */
    request.registry = registry;
    request.flags = flags;
    request.names_decimals = options && options->decimals;
    *entry = NULL;
    if (!registry)
        return srg_no_registry();
    int error = srg_spell(&request.key, kind, name, options);
    if (!error) {
        error = open_checked(&request, entry);
        srg_spelling_free(&request.key);
    }
    if ((error == -ENOSPC || error == -ENOMEM) && !(flags & SRG_OWN_STAT))
        srg_drop(registry, error == -ENOSPC ? SRG_DROP_KEY_LIMIT : SRG_DROP_NO_MEMORY, 1);
    return error;
}

int srg_open_handle(struct statreg_handle *handle, statreg_registry *registry,
                    enum statreg_kind kind, const char *name, const struct statreg_options *options)
{
    struct statreg_entry *entry = NULL;
    int error = srg_options_check_declared(kind, options);
    if (!error && !(error = srg_open(registry, kind, name, options, 0, &entry)))
        srg_drop_uncounted(registry, options);
    *handle = (struct statreg_handle){.entry_ = entry};
    if (error)
        return error;
    handle->position_ =
        srg_entry_kind(entry) == STATREG_COUNTER ? entry->position : entry->state->handle.position_;
    if (srg_kinds[kind].has_decimals) {
        uint64_t scale = (uint64_t)srg_power_of_ten(srg_entry_options(entry)->decimals);
        handle->position_ = scale <= UINT32_MAX ? scale << 32 | handle->position_ : UINT32_MAX;
    }
    return 0;
}
