/* The life of a reader, and which keys it shows. */
#include "registry/reader.h"

#include <string.h>

#include "base/error.h"
#include "base/pattern.h"
#include "base/reserved.h"

static int copy_patterns(statreg_reader *reader, const char *const *patterns, size_t count)
{
    int error = srg_check_patterns(patterns, count);
    if (error || count == 0)
        return error;
    if (!(reader->patterns = calloc(count, sizeof *reader->patterns)))
        return srg_no_memory();
    for (size_t i = 0; i < count; i++)
        if (!(reader->patterns[reader->pattern_count++] = strdup(patterns[i])))
            return srg_no_memory();
    return 0;
}

void srg_reader_forget_baselines(statreg_reader *reader)
{
    for (size_t i = 0; i < reader->slot_baseline_count; i++)
        free(reader->slot_baselines[i]);
    free(reader->slot_baselines);
    free(reader->baselines);
    reader->slot_baselines = NULL;
    reader->baselines = NULL;
    reader->slot_baseline_count = reader->baseline_count = 0;
}

void srg_reader_destroy(statreg_reader *reader)
{
    for (size_t i = 0; i < reader->pattern_count; i++)
        free(reader->patterns[i]);
    free(reader->patterns);
    free(reader->outdated);
    srg_reader_forget_baselines(reader);
    srg_listing_replace(&reader->view, NULL);
}

statreg_reader *statreg_reader_new(statreg_registry *registry,
                                   const struct statreg_reader_options *options)
{
    if (options && SRG_HAS_RESERVED(options)) {
        srg_unknown_option();
        return NULL;
    }
    statreg_reader *reader = registry ? calloc(1, sizeof *reader) : NULL;
    if (!reader) {
        (void)(registry ? srg_no_memory() : srg_no_registry());
        return NULL;
    }
    if (options && copy_patterns(reader, options->patterns, options->pattern_count) != 0) {
        srg_reader_destroy(reader);
        free(reader);
        return NULL;
    }
    reader->registry = registry;
    reader->cumulative = options && options->cumulative;

    srg_lock_publish();
    reader->start = registry->start;
    reader->next = registry->default_reader.next;
    registry->default_reader.next = reader;
    srg_unlock_publish();
    return reader;
}

void statreg_reader_free(statreg_reader *reader)
{
    if (!reader)
        return;
    statreg_registry *registry = reader->registry;

    srg_lock_publish();
    statreg_reader *before = &registry->default_reader;
    while (before->next != reader)
        before = before->next;
    before->next = reader->next;
    for (size_t i = 0; i < srg_listed_states(registry->listing); i++)
        srg_interval_remove(&registry->listing->states[i]->track.ledger, reader);
    srg_sweep(registry);
    srg_unlock_publish();

    srg_reader_destroy(reader);
    free(reader);
}

int srg_reader_refresh_view(statreg_reader *reader, const struct srg_inventory *inventory)
{
    struct srg_listing *all = reader->registry->listing;
    if (reader->view && reader->view_version == inventory->version &&
        reader->view_taken == reader->taken)
        return 0;

    if (reader->pattern_count == 0 && reader->taken <= reader->registry->swept) {
        srg_catalog_hold(&all->catalog);
        srg_listing_replace(&reader->view, all);
    } else {
        struct srg_listing *view = srg_listing_like(all);
        if (!view)
            return srg_no_memory();
        for (size_t i = 0; i < srg_listed_keys(all); i++)
            if (!srg_entry_released_by(srg_listed_entry(all, i), reader->taken) &&
                statreg_key_matches(all->catalog.keys[i]->text,
                                    (const char *const *)reader->patterns, reader->pattern_count))
                srg_listing_append(view, srg_listed_entry(all, i));
        srg_listing_replace(&reader->view, view);
    }
    reader->view_version = inventory->version;
    reader->view_taken = reader->taken;
    return 0;
}
