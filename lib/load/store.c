#include "store.h"

#include <statreg/reader.h>
#include <statreg/registry.h>
#include <string.h>

enum {
    KEY_ROOM = STATREG_MAX_KEY + sizeof "\\n"
};

int srg_store_open(struct srg_store *store, struct srg_fault *fault)
{
    *store = (struct srg_store){.registry = statreg_registry_new(), .fault = fault};
    return store->registry ? 0 : srg_out_of_memory(fault);
}

void srg_store_close(struct srg_store *store)
{
    statreg_registry_free(store->registry);
    json_decref(store->keys);
}

static char *append(const char *key, char *end, const char *text, bool escape)
{
    for (; *text && end - key <= STATREG_MAX_KEY; text++) {
        if (escape && (*text == '"' || *text == '\\' || *text == '\n'))
            *end++ = '\\';
        *end++ = (char)(escape && *text == '\n' ? 'n' : *text);
    }
    return end;
}

/* The labels are sorted. What is spelt of a key that is too long is itself too long. */
static void spell_key(char key[KEY_ROOM], const struct statreg_stat *stat)
{
    const struct statreg_options *options = stat->options;
    char *end = append(key, key, stat->name, false);

    for (size_t i = 0; i < options->label_count; i++) {
        end = append(key, end, i ? "," : "{", false);
        end = append(key, end, options->labels[i].name, false);
        end = append(key, end, "=\"", false);
        end = append(key, end, options->labels[i].value, true);
        end = append(key, end, i + 1 < options->label_count ? "\"" : "\"}", false);
    }
    *end = '\0';
}

static bool gather_keys(struct srg_store *store)
{
    statreg_snapshot *so_far = statreg_snapshot_new();
    struct statreg_stat stat;
    bool done =
        so_far && (store->keys = json_object()) && statreg_publish(store->registry, so_far, 0) == 0;

    for (size_t i = 0; done && statreg_snapshot_at(so_far, i, &stat) == 0; i++)
        done = json_object_set_new_nocheck(store->keys, stat.key, json_null()) == 0;
    statreg_snapshot_free(so_far);
    return done;
}

static int claim_key(struct srg_store *store, const char *key)
{
    if (!store->keys && strcmp(key, store->last_key) > 0) {
        stpcpy(store->last_key, key);
        return 0;
    }
    if (!store->keys && !gather_keys(store))
        return srg_out_of_memory(store->fault);
    if (json_object_get(store->keys, key))
        return srg_refuse(store->fault, "the key appears twice");
    return json_object_set_new_nocheck(store->keys, key, json_null()) == 0
               ? 0
               : srg_out_of_memory(store->fault);
}

/* The registry says only that figures contradict each other. */
static const char *contradiction_in(const struct statreg_stat *stat)
{
    __int128_t sum = (__int128_t)((__uint128_t)stat->sum.high << 64 | stat->sum.low);
    __int128_t count = stat->count;
    bool is_time = stat->kind == STATREG_TIMER || stat->kind == STATREG_REGION;

    if (is_time && (sum < 0 || stat->min < 0))
        return "a time is negative";
    if (stat->kind == STATREG_TIMER)
        return "a timer's key is \"timer\", or a path such as \"timer/step/solve\"";
    if (stat->kind == STATREG_AVG || (count == 0 && sum != 0))
        return "\"count\" samples cannot add up to \"sum\"";
    if (sum < count * stat->min || sum > count * stat->max)
        return "\"count\" samples from \"min\" to \"max\" cannot add up to \"sum\"";
    if (stat->kind == STATREG_STDDEV)
        return "\"squares\" does not fit \"count\", \"sum\", \"min\" and \"max\"";
    if (stat->kind == STATREG_HISTOGRAM)
        return "\"min\" and \"max\" are not in the first and the last bucket";
    return statreg_last_error();
}

static int refuse_stat(struct srg_store *store, const struct statreg_stat *stat, int error)
{
    if (error == -ENOMEM)
        return srg_out_of_memory(store->fault);
    if (error == -ENOSPC)
        return srg_refuse_as(store->fault, -EFBIG, "there are more stats than the limit of %zu",
                             STATREG_DEFAULT_KEY_LIMIT);
    return srg_refuse(store->fault, "%s",
                      error == -EDOM ? contradiction_in(stat) : statreg_last_error());
}

int srg_store_add(struct srg_store *store, const struct statreg_stat *stat)
{
    char key[KEY_ROOM];

    spell_key(key, stat);
    if (strlen(key) > STATREG_MAX_KEY)
        return srg_refuse(store->fault, "the key, labels included, is longer than %d bytes",
                          STATREG_MAX_KEY);
    if (stat->key && strcmp(stat->key, key) != 0)
        return srg_refuse(store->fault, "the key disagrees with \"name\" and \"labels\": %.120s",
                          key);
    if (stat->min > stat->max || stat->real_min > stat->real_max)
        return srg_refuse(store->fault, "\"min\" is above \"max\"");
    int error = claim_key(store, key);
    if (error)
        return error;
    error = statreg_update_stat(store->registry, stat);
    return error ? refuse_stat(store, stat, error) : 0;
}

int srg_store_publish(struct srg_store *store, statreg_snapshot *out)
{
    int error = statreg_publish(store->registry, out, 0);
    if (error)
        return srg_refuse_as(store->fault, error, "%s", statreg_last_error());
    statreg_snapshot_set_info(out, &store->info);
    return 0;
}
