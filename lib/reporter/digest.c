/*
 * Each stat is the words of a digest_item, then its bins, and then the bytes of its exemplars. A
 * word takes a byte for every seven bits that it uses, and a run of zero words is a 0 and the
 * number of the others.
 */
#include "reporter/digest.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "base/reserved.h"
#include "snapshot/builder.h"
#include "snapshot/kinds.h"
#include "snapshot/snapshot.h"

enum {
    MOST_BYTES_PER_WORD = 10
};

struct digest_item {
    struct srg_tally tally;
    struct srg_key *key;
    const struct srg_kept_options *kept;
    int64_t word;
    size_t exemplar_size;
};

union item_words {
    struct digest_item item;
    uint64_t words[sizeof(struct digest_item) / sizeof(uint64_t)];
};

#define ITEM_WORDS (sizeof(union item_words) / sizeof(uint64_t))

static uint8_t *put_digest_word(uint8_t *at, uint64_t word)
{
    for (; word >= 0x80; word >>= 7)
        *at++ = (uint8_t)(word | 0x80);
    *at++ = (uint8_t)word;
    return at;
}

static uint64_t take_word(const uint8_t **at)
{
    uint64_t word = 0;
    for (unsigned shift = 0;; shift += 7) {
        uint8_t byte = *(*at)++;
        word |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return word;
    }
}

static uint8_t *put_words(uint8_t *at, const uint64_t *words, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        at = put_digest_word(at, words[i]);
        if (words[i])
            continue;
        size_t first = i;
        while (i + 1 < count && !words[i + 1])
            i++;
        at = put_digest_word(at, i - first);
    }
    return at;
}

/* With `words` NULL it only passes over them. */
static void take_words(const uint8_t **at, uint64_t *words, size_t count)
{
    if (words)
        memset(words, 0, count * sizeof *words);
    for (size_t i = 0; i < count; i++) {
        uint64_t word = take_word(at);
        if (!word)
            i += take_word(at);
        else if (words)
            words[i] = word;
    }
}

/* False for a stat that the part leaves out. The item borrows its bins. */
static bool fill_item(struct digest_item *item, const statreg_snapshot *snapshot, size_t number,
                      enum srg_digest_part part)
{
    struct srg_key *key = item->key = snapshot->catalog->keys[number];
    if (key->kind == STATREG_COUNTER) {
        item->kept = key->kept;
        item->word = part == SRG_CHANGES ? srg_snapshot_counter(snapshot, number) : 0;
        return part == SRG_LEVELS || item->word;
    }
    const struct srg_record *record = &snapshot->records[snapshot->catalog->indexes[number]];
    bool word_is_total =
        !srg_kinds[key->kind].is_gauge && srg_kind_has(key->kind, STATREG_FIGURE_VALUE);
    item->kept = record->kept;
    item->word = part == SRG_LEVELS && word_is_total ? 0 : record->word;
    if (part == SRG_LEVELS)
        return true;
    struct srg_tally *tally = &item->tally;
    *tally = record->tally;
    srg_tally_trim(tally);
    return tally->count || tally->sum || tally->bin_count || (word_is_total && item->word) ||
           !srg_all_zero(&tally->squares, sizeof tally->squares);
}

int srg_digest_make(struct srg_digest *digest, const statreg_snapshot *snapshot,
                    enum srg_digest_part part)
{
    size_t room = 0, count = statreg_snapshot_count(snapshot);
    for (size_t i = 0; i < count; i++) {
        union item_words next = {.words = {0}};
        if (!fill_item(&next.item, snapshot, i, part))
            continue;
        const uint64_t *bins = next.item.tally.bins;
        size_t bin_count = next.item.tally.bin_count;
        next.item.tally.bins = NULL;
        struct statreg_stat traced = {0};
        if (part == SRG_CHANGES && bin_count)
            srg_exemplars_describe(&snapshot->exemplars, snapshot->catalog->indexes[i], &traced);
        next.item.exemplar_size = traced.exemplar_count * sizeof *traced.exemplars;
        size_t most = (ITEM_WORDS + bin_count) * MOST_BYTES_PER_WORD + next.item.exemplar_size;
        if (!srg_grow(&digest->bytes, &room, digest->size + most, 1)) {
            srg_digest_clear(digest);
            return srg_no_memory();
        }
        uint8_t *end = put_words(digest->bytes + digest->size, next.words, ITEM_WORDS);
        end = put_words(end, bins, bin_count);
        if (traced.exemplars)
            end = mempcpy(end, traced.exemplars, next.item.exemplar_size);
        digest->size = (size_t)(end - digest->bytes);
        srg_key_hold(next.item.key);
    }
    uint8_t *trimmed = digest->size ? realloc(digest->bytes, digest->size) : NULL;
    if (trimmed)
        digest->bytes = trimmed;
    return 0;
}

void srg_digest_clear(struct srg_digest *digest)
{
    for (const uint8_t *at = digest->bytes; at && at < digest->bytes + digest->size;) {
        union item_words next;
        take_words(&at, next.words, ITEM_WORDS);
        take_words(&at, NULL, next.item.tally.bin_count);
        at += next.item.exemplar_size;
        srg_key_drop(next.item.key);
    }
    free(digest->bytes);
    *digest = (struct srg_digest){0};
}

static int add_item(statreg_builder *builder, const struct digest_item *item,
                    const struct statreg_exemplar *exemplars)
{
    struct srg_record record = {.tally = item->tally, .word = item->word, .kept = item->kept};
    struct statreg_stat stat, newer;
    srg_record_describe(&record, item->key, &stat);
    stat.exemplars = exemplars;
    stat.exemplar_count = item->exemplar_size / sizeof *exemplars;
    if (srg_kinds[stat.kind].is_gauge && statreg_builder_find(builder, stat.key, &newer) == 0) {
        stat.value = newer.value;
        stat.real = newer.real;
    }
    int error = srg_builder_merge_shared(builder, item->key, item->kept, &stat, true);
    return error == -ENOMEM ? error : 0;
}

int srg_digest_add_to(const struct srg_digest *digest, statreg_builder *builder)
{
    uint64_t *bins = NULL;
    struct statreg_exemplar *exemplars = NULL;
    size_t room = 0, exemplar_room = 0;
    int error = 0;
    for (const uint8_t *at = digest->bytes; !error && at && at < digest->bytes + digest->size;) {
        union item_words next;
        take_words(&at, next.words, ITEM_WORDS);
        if (srg_grow(&bins, &room, next.item.tally.bin_count, sizeof *bins) &&
            srg_grow(&exemplars, &exemplar_room, next.item.exemplar_size, 1)) {
            take_words(&at, next.item.tally.bins = bins, next.item.tally.bin_count);
            if (exemplars)
                memcpy(exemplars, at, next.item.exemplar_size);
            at += next.item.exemplar_size;
            error = add_item(builder, &next.item, exemplars);
        } else {
            error = srg_no_memory();
        }
    }
    free(bins);
    free(exemplars);
    return error;
}
