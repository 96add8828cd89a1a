/* A snapshot in the making: figures in the order of their arrival, and a hash table of the keys. */
#include "snapshot/builder.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "base/hash.h"
#include "snapshot/check.h"
#include "snapshot/details.h"
#include "snapshot/flat.h"
#include "snapshot/kinds.h"
#include "snapshot/snapshot.h"

struct builder_item {
    struct srg_key *key;
    uint32_t index; /* in the values or the records */
    uint32_t hash;
};

struct statreg_builder {
    statreg_snapshot figures;
    size_t value_count, record_count;
    struct builder_item *items;
    size_t count, room;
    uint32_t *table; /* 1 more than an item's number, or 0. Open addressing, at most half full. */
    size_t capacity;
    struct srg_recent_options recent;
    char flat_key[SRG_FLAT_KEY_SIZE];
};

enum repeat {
    REFUSE,
    MERGE,
    MERGE_INTERVAL,
};

statreg_builder *statreg_builder_new(void)
{
    statreg_builder *builder = calloc(1, sizeof *builder);
    if (!builder)
        srg_no_memory();
    return builder;
}

static void clear(statreg_builder *builder)
{
    for (size_t i = 0; i < builder->count; i++)
        srg_key_drop(builder->items[i].key);
    srg_snapshot_clear(&builder->figures);
    free(builder->items);
    free(builder->table);
    memset(builder, 0, offsetof(statreg_builder, recent));
}

void statreg_builder_free(statreg_builder *builder)
{
    if (!builder)
        return;
    clear(builder);
    srg_recent_options_free(&builder->recent);
    free(builder);
}

static struct builder_item *find_builder_item(const statreg_builder *builder, const char *key,
                                              uint32_t hash)
{
    for (size_t at = hash; builder->count && builder->table[at &= builder->capacity - 1]; at++) {
        struct builder_item *item = &builder->items[builder->table[at] - 1];
        if (item->hash == hash && strcmp(item->key->text, key) == 0)
            return item;
    }
    return NULL;
}

static void index_builder_item(statreg_builder *builder, size_t number)
{
    size_t at = builder->items[number].hash;
    while (builder->table[at &= builder->capacity - 1])
        at++;
    builder->table[at] = (uint32_t)number + 1;
}

static bool make_room(statreg_builder *builder, bool is_counter)
{
    if (builder->count >= builder->capacity / 2) {
        size_t capacity = builder->capacity ? 2 * builder->capacity : 64;
        uint32_t *table = capacity <= UINT32_MAX ? calloc(capacity, sizeof *table) : NULL;
        if (!table)
            return false;
        free(builder->table);
        builder->table = table;
        builder->capacity = capacity;
        for (size_t i = 0; i < builder->count; i++)
            index_builder_item(builder, i);
    }
    return srg_grow(&builder->items, &builder->room, builder->count + 1, sizeof *builder->items) &&
           srg_snapshot_reserve(&builder->figures, builder->value_count + is_counter,
                                builder->record_count + !is_counter);
}

static const struct srg_kept_options *options_of(const statreg_builder *builder,
                                                 const struct builder_item *item)
{
    return item->key->kind == STATREG_COUNTER ? item->key->kept
                                              : builder->figures.records[item->index].kept;
}

static const struct srg_key *find_in_builder_set(void *builder, const char *text, size_t length,
                                                 const struct statreg_options **options)
{
    const struct builder_item *item =
        find_builder_item(builder, text, (uint32_t)srg_hash(text, length));
    if (!item)
        return NULL;
    *options = srg_options_in(options_of(builder, item));
    return item->key;
}

static int check_flat_keys(statreg_builder *builder, const struct statreg_stat *stat)
{
    const struct srg_key_set set = {find_in_builder_set, builder, builder->flat_key};
    return srg_check_flat_keys(&set, stat->key, stat->kind, stat->options);
}

static struct srg_record record_of(const struct statreg_stat *stat, enum repeat repeat)
{
    struct srg_record record = srg_record_of(stat);
    if (repeat == MERGE_INTERVAL && record.tally.source && !stat->parallel)
        record.tally.source = SRG_ONE_SOURCE;
    return record;
}

/* Takes over the reference to `key`, which is NULL if there was no memory for it. */
static int insert_builder_item(statreg_builder *builder, struct builder_item item,
                               const struct srg_kept_options *kept, const struct statreg_stat *stat,
                               enum repeat repeat)
{
    bool is_counter = srg_kinds[stat->kind].stored_as == STATREG_COUNTER;
    int error = item.key && make_room(builder, is_counter) ? check_flat_keys(builder, stat)
                                                           : srg_no_memory();
    if (!error && is_counter) {
        item.index = (uint32_t)builder->value_count++;
        builder->figures.values[item.index] = stat->value;
    } else if (!error) {
        struct srg_record given = record_of(stat, repeat);
        struct srg_record *record = &builder->figures.records[builder->record_count];
        struct srg_exemplars *exemplars = &builder->figures.exemplars;
        if (srg_record_reserve(record, given.tally.bin_count) &&
            srg_exemplars_reserve(exemplars, builder->record_count, stat->exemplar_count)) {
            item.index = (uint32_t)builder->record_count++;
            srg_record_set(record, &given.tally);
            record->word = given.word;
            record->kept = kept;
            srg_exemplars_add(exemplars, item.index, stat);
        } else {
            error = srg_no_memory();
        }
    }
    if (error) {
        if (item.key)
            srg_key_drop(item.key);
        return error;
    }
    builder->items[builder->count] = item;
    index_builder_item(builder, builder->count++);
    return 0;
}

static int add_figures(struct srg_record *record, enum statreg_kind kind,
                       const struct srg_record *more)
{
    uint16_t bin_count = record->tally.bin_count;
    if (!srg_tally_reserve(&record->tally, &more->tally))
        return srg_no_memory();
    if (record->tally.bin_count != bin_count)
        record->bin_room = record->tally.bin_count;
    /* A stddev keeps the first offset that it got. */
    if (srg_kinds[kind].is_gauge || (!record->tally.count && !record->word))
        record->word = more->word;
    srg_tally_add(&record->tally, &more->tally);
    return 0;
}

/* Others may share the key, so one that gains details is replaced. */
static int add_details(statreg_builder *builder, struct builder_item *item,
                       const struct statreg_stat *stat)
{
    struct srg_record *record = &builder->figures.records[item->index], more = srg_record_of(stat);
    struct srg_kept_options *extended;
    struct srg_key *key = NULL;
    int error = srg_append_details(record->kept, stat->options->details,
                                   stat->options->detail_count, &extended);
    more.tally.bins = NULL;
    if (!error && extended && !(error = check_flat_keys(builder, stat))) {
        const struct srg_spelling bare = {stat->kind, .text = stat->key,
                                          .length = strlen(stat->key)};
        error = (key = srg_key_new(&bare, NULL)) ? 0 : srg_no_memory();
    }
    const struct srg_kept_options *kept = extended ? extended : record->kept;
    if (!error && !(error = srg_reorder_details(stat, &kept->options, &more.tally)) &&
        !(error = add_figures(record, stat->kind, &more)) && key) {
        struct srg_key *old = item->key;
        record->kept = key->kept = extended;
        item->key = key;
        key = old;
        extended = NULL;
    }
    free(more.tally.bins);
    srg_options_drop(extended);
    if (key)
        srg_key_drop(key);
    return error;
}

static int merge(statreg_builder *builder, struct builder_item *item,
                 const struct statreg_stat *stat, enum repeat repeat)
{
    if (repeat == REFUSE)
        return srg_fail(-EEXIST, "the key appears twice");
    int error = srg_key_check_match(item->key, options_of(builder, item), stat);
    if (error)
        return error;
    if (item->key->kind == STATREG_COUNTER) {
        int64_t *value = &builder->figures.values[item->index];
        *value = (int64_t)((uint64_t)*value + (uint64_t)stat->value);
        return 0;
    }
    if (stat->options->detail_count)
        return add_details(builder, item, stat);
    struct srg_record more = record_of(stat, repeat);
    if (!srg_exemplars_reserve(&builder->figures.exemplars, item->index, stat->exemplar_count))
        return srg_no_memory();
    if (!(error = add_figures(&builder->figures.records[item->index], stat->kind, &more)))
        srg_exemplars_add(&builder->figures.exemplars, item->index, stat);
    return error;
}

static int add_to_builder(statreg_builder *builder, const struct statreg_stat *given,
                          enum repeat repeat)
{
    struct srg_spelling spelling;
    struct statreg_stat stat;
    int error = builder ? srg_check_stat(given, &spelling, &stat)
                        : srg_fail(-EFAULT, "the builder is NULL");
    if (error)
        return error;
    uint32_t hash = (uint32_t)srg_hash(spelling.text, spelling.length);
    struct builder_item *item = find_builder_item(builder, stat.key, hash);
    if (given->key && strcmp(given->key, stat.key) != 0) {
        error = SRG_FAIL_WITH(-EINVAL, "the key disagrees with \"name\" and \"labels\": %.120s",
                              stat.key);
    } else if (item) {
        error = merge(builder, item, &stat, repeat);
    } else {
        struct srg_key *key = srg_key_new(&spelling, &builder->recent);
        error = insert_builder_item(builder, (struct builder_item){key, 0, hash},
                                    key ? key->kept : NULL, &stat, repeat);
    }
    srg_spelling_free(&spelling);
    return error;
}

int statreg_builder_add(statreg_builder *builder, const struct statreg_stat *stat)
{
    return add_to_builder(builder, stat, REFUSE);
}

int statreg_builder_merge(statreg_builder *builder, const struct statreg_stat *stat)
{
    return add_to_builder(builder, stat, MERGE);
}

int statreg_builder_merge_interval(statreg_builder *builder, const struct statreg_stat *stat)
{
    return add_to_builder(builder, stat, MERGE_INTERVAL);
}

int srg_builder_merge_shared(statreg_builder *builder, struct srg_key *key,
                             const struct srg_kept_options *kept, const struct statreg_stat *stat,
                             bool is_interval)
{
    enum repeat repeat = is_interval ? MERGE_INTERVAL : MERGE;
    uint32_t hash = (uint32_t)srg_hash(key->text, strlen(key->text));
    struct builder_item *item = find_builder_item(builder, key->text, hash);
    return item ? merge(builder, item, stat, repeat)
                : insert_builder_item(builder, (struct builder_item){srg_key_hold(key), 0, hash},
                                      kept, stat, repeat);
}

int srg_builder_merge_from(statreg_builder *builder, const statreg_snapshot *snapshot, size_t index)
{
    struct srg_key *key = snapshot->catalog->keys[index];
    uint32_t at = snapshot->catalog->indexes[index];
    struct statreg_stat stat;
    srg_snapshot_describe(snapshot, key, at, &stat);
    return srg_builder_merge_shared(
        builder, key, key->kind == STATREG_COUNTER ? NULL : snapshot->records[at].kept, &stat,
        false);
}

int statreg_builder_find(const statreg_builder *builder, const char *key, struct statreg_stat *stat)
{
    if (!builder || !key || !stat)
        return srg_fail(-EFAULT, "the builder, key or result is NULL");
    const struct builder_item *item =
        find_builder_item(builder, key, (uint32_t)srg_hash(key, strlen(key)));
    if (!item)
        return srg_fail(-ENOENT, "the builder has no such stat");
    srg_snapshot_describe(&builder->figures, item->key, item->index, stat);
    return 0;
}

static int builder_items_by_key(const void *a, const void *b)
{
    return strcmp(((const struct builder_item *)a)->key->text,
                  ((const struct builder_item *)b)->key->text);
}

int statreg_builder_finish(statreg_builder *builder, statreg_snapshot *out)
{
    if (!builder || !out)
        return srg_fail(-EFAULT, "the builder or the snapshot is NULL");
    struct srg_catalog *catalog = srg_catalog_new(builder->count, sizeof *catalog);
    if (!catalog)
        return srg_no_memory();
    size_t ascending = 1;
    while (ascending < builder->count &&
           builder_items_by_key(&builder->items[ascending - 1], &builder->items[ascending]) < 0)
        ascending++;
    if (ascending < builder->count)
        qsort(builder->items, builder->count, sizeof *builder->items, builder_items_by_key);
    for (size_t i = 0; i < builder->count; i++)
        srg_catalog_append(catalog, builder->items[i].key, builder->items[i].index);
    catalog->value_count = builder->value_count;
    catalog->record_count = builder->record_count;

    builder->count = 0;
    builder->figures.catalog = catalog;
    builder->figures.info = out->info;
    statreg_snapshot_swap(&builder->figures, out);
    clear(builder);
    return 0;
}
