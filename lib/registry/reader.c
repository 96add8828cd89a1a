/* The life of a reader, and which keys it shows. */
#include "registry/reader.h"

#include <fnmatch.h>
#include <string.h>

#include "base/error.h"
#include "base/reserved.h"
#include "base/text.h"

static int copy_patterns(statreg_reader *reader, const char *const *patterns, size_t count)
{
    if (count == 0)
        return 0;
    if (!patterns)
        return srg_fail(-EFAULT, "the patterns are NULL");
    if (!(reader->patterns = calloc(count, sizeof *reader->patterns)))
        return srg_no_memory();
    for (size_t i = 0; i < count; i++) {
        int error = srg_check_text(patterns[i]);
        if (error)
            return error;
        if (!(reader->patterns[reader->pattern_count++] = strdup(patterns[i])))
            return srg_no_memory();
    }
    return 0;
}

void srg_reader_destroy(statreg_reader *reader)
{
    for (size_t i = 0; i < reader->pattern_count; i++)
        free(reader->patterns[i]);
    free(reader->patterns);
    free(reader->baselines);
    srg_catalog_replace(&reader->view, NULL);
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
    for (size_t i = 0; registry->catalog && i < registry->catalog->state_count; i++)
        srg_share_remove(registry->catalog->states[i], reader);
    srg_sweep(registry);
    srg_unlock_publish();

    srg_reader_destroy(reader);
    free(reader);
}

static bool passes_filter(const statreg_reader *reader, const char *key)
{
    bool all_exclude = true;
    for (size_t i = reader->pattern_count; i-- > 0;) {
        bool excludes = reader->patterns[i][0] == '!';
        if (fnmatch(reader->patterns[i] + excludes, key, 0) == 0)
            return !excludes;
        all_exclude &= excludes;
    }
    return all_exclude;
}

int srg_reader_refresh_view(statreg_reader *reader, const struct srg_census *census)
{
    struct srg_catalog *all = reader->registry->catalog;
    if (reader->view && reader->view_version == census->version &&
        reader->view_taken == reader->taken)
        return 0;

    if (reader->pattern_count == 0 && reader->taken <= reader->registry->swept) {
        srg_catalog_share(&reader->view, all);
    } else {
        struct srg_catalog *view = srg_catalog_new(all->count, all->state_count, all->place_count);
        if (!view)
            return srg_no_memory();
        for (size_t i = 0; i < all->count; i++)
            if (!srg_entry_released_by(all->entries[i], reader->taken) &&
                passes_filter(reader, all->entries[i]->key))
                srg_catalog_append(view, all->entries[i]);
        srg_catalog_replace(&reader->view, view);
    }
    reader->view_version = census->version;
    reader->view_taken = reader->taken;
    return 0;
}
