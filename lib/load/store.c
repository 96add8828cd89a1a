#include "store.h"

#include <statreg/reader.h>
#include <statreg/registry.h>
#include <string.h>

int srg_store_open(struct srg_store *store, struct srg_fault *fault)
{
    *store = (struct srg_store){statreg_registry_new(), json_object(), .fault = fault};
    return store->registry && store->keys ? 0 : srg_out_of_memory(fault);
}

void srg_store_close(struct srg_store *store)
{
    statreg_registry_free(store->registry);
    json_decref(store->keys);
}

/* The registry has accepted the name and the labels, which are sorted, so their key fits. */
static const char *spell_key(char key[STATREG_MAX_KEY + 1], const struct statreg_stat *stat)
{
    const struct statreg_options *options = stat->options;
    if (options->label_count == 0)
        return stat->name;

    char *end = stpcpy(key, stat->name);
    for (size_t i = 0; i < options->label_count; i++) {
        end = stpcpy(stpcpy(stpcpy(end, i ? "," : "{"), options->labels[i].name), "=\"");
        for (const char *from = options->labels[i].value; *from; from++) {
            if (*from == '"' || *from == '\\' || *from == '\n')
                *end++ = '\\';
            *end++ = (char)(*from == '\n' ? 'n' : *from);
        }
        *end++ = '"';
    }
    stpcpy(end, "}");
    return key;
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
    if (error == -EPROTOTYPE)
        return srg_refuse(store->fault, "the key appears twice");
    return srg_refuse(store->fault, "%s",
                      error == -EDOM ? contradiction_in(stat) : statreg_last_error());
}

int srg_store_add(struct srg_store *store, const struct statreg_stat *stat)
{
    char room[STATREG_MAX_KEY + 1];

    if (stat->min > stat->max || stat->real_min > stat->real_max)
        return srg_refuse(store->fault, "\"min\" is above \"max\"");
    int error = statreg_update_stat(store->registry, stat);
    if (error)
        return refuse_stat(store, stat, error);

    const char *key = spell_key(room, stat);
    if (stat->key && strcmp(stat->key, key) != 0)
        return srg_refuse(store->fault, "the key disagrees with \"name\" and \"labels\": %.120s",
                          key);
    size_t known = json_object_size(store->keys);
    if (json_object_set_new_nocheck(store->keys, key, json_null()) != 0)
        return srg_out_of_memory(store->fault);
    return json_object_size(store->keys) > known
               ? 0
               : srg_refuse(store->fault, "the key appears twice");
}

int srg_store_publish(struct srg_store *store, statreg_snapshot *out)
{
    int error = statreg_publish(store->registry, out, 0);
    if (error)
        return srg_refuse_as(store->fault, error, "%s", statreg_last_error());
    statreg_snapshot_set_info(out, &store->info);
    return 0;
}
