/* A family finds its members by their label values, without spelling or sorting a key. */
#include <statreg/family.h>
#include <string.h>

#include "base/error.h"
#include "registry/registry.h"

/* Follows each value in a member's id. UTF-8 never has this byte, so ids are unambiguous. */
#define SEPARATOR '\xff'

enum {
    ID_SIZE = STATREG_MAX_KEY + 1
};

struct member {
    struct statreg_handle handle;
    struct member *next;
    char id[];
};

struct statreg_family {
    struct srg_table table;
    statreg_registry *registry;
    enum statreg_kind kind;
    size_t label_count;
    uint64_t warmup;
    struct srg_kept_options *kept; /* its first label_count labels have a stand-in value */
    struct member *members;        /* under the keys lock */
    char name[];
};

static const struct statreg_handle harmless;

/* Gives `options` the family's labels, with a value that stands in for any. */
static int add_label_names(struct statreg_options *options, const char *const names[], size_t count,
                           struct statreg_label labels[STATREG_MAX_LABELS])
{
    struct statreg_label named[STATREG_MAX_LABELS];
    for (size_t i = 0; names && i < count && i < STATREG_MAX_LABELS; i++)
        named[i] = (struct statreg_label){names[i], "?"};
    return srg_prepend_labels(options, names ? named : NULL, count, labels);
}

statreg_family *statreg_family_new(statreg_registry *registry, enum statreg_kind kind,
                                   const char *name, const char *const label_names[],
                                   size_t label_count, const struct statreg_options *options)
{
    struct statreg_options all = options ? *options : srg_no_options;
    struct statreg_label labels[STATREG_MAX_LABELS];
    struct srg_spelling key;
    if ((registry ? 0 : srg_no_registry()) ||
        (statreg_kind_name(kind) && kind != STATREG_TIMER
             ? 0
             : srg_fail(-EINVAL, "no family can have that kind")) ||
        add_label_names(&all, label_names, label_count, labels) ||
        srg_spell(&key, kind, name, &all))
        return NULL;
    srg_spelling_free(&key);

    size_t name_size = strlen(name) + 1;
    statreg_family *family = calloc(1, sizeof *family + name_size);
    if (!family || !(family->kept = srg_options_copy(name, &all))) {
        free(family);
        srg_no_memory();
        return NULL;
    }
    srg_drop_uncounted(registry, options);
    family->registry = registry;
    family->kind = kind;
    family->label_count = label_count;
    family->warmup = all.warmup;
    memcpy(family->name, name, name_size);
    return family;
}

static void free_member(struct member *member)
{
    statreg_release(&member->handle);
    free(member);
}

void statreg_family_free(statreg_family *family)
{
    if (!family)
        return;
    for (struct member *member = family->members, *next; member; member = next) {
        next = member->next;
        free_member(member);
    }
    srg_table_free(&family->table);
    srg_options_drop(family->kept);
    free(family);
}

static int spell_id(const statreg_family *family, const char *const values[], char id[ID_SIZE],
                    size_t *length)
{
    size_t at = 0;
    for (size_t i = 0; i < family->label_count; i++) {
        if (!values || !values[i])
            return srg_fail(-EFAULT, "a label's value is NULL");
        size_t size = strnlen(values[i], ID_SIZE);
        if (size + 1 >= ID_SIZE - at)
            return srg_fail(-ENAMETOOLONG, "the key with its labels is longer than 4096 bytes");
        memcpy(&id[at], values[i], size);
        at += size;
        id[at++] = SEPARATOR;
    }
    id[ *length = at] = '\0';
    return 0;
}

static struct member *member_of(char *id)
{
    return id ? (struct member *)(id - offsetof(struct member, id)) : NULL;
}

static int open_member(const statreg_family *family, const char *const values[],
                       struct statreg_handle *handle)
{
    struct statreg_options options = family->kept->options;
    struct statreg_label labels[STATREG_MAX_LABELS];
    for (size_t i = 0; i < options.label_count; i++) {
        const char *value = i < family->label_count ? values[i] : options.labels[i].value;
        labels[i] = (struct statreg_label){options.labels[i].name, value ? value : ""};
    }
    options.labels = options.label_count ? labels : NULL;
    options.warmup = family->warmup;
    return srg_open_handle(handle, family->registry, family->kind, family->name, &options);
}

static const struct statreg_handle *refuse(const statreg_family *family)
{
    if (family)
        srg_drop(family->registry, SRG_DROP_LABELS, 1);
    return &harmless;
}

/* Threads may race to add one member. They open the same key, so the loser's copy can go. */
static const struct statreg_handle *add_member(statreg_family *family, const char *const values[],
                                               const char *id, size_t length)
{
    struct statreg_handle handle;
    int error = open_member(family, values, &handle);
    if (error) /* these two are counted already */
        return error == -ENOSPC || error == -ENOMEM ? &harmless : refuse(family);
    struct member *fresh = malloc(sizeof *fresh + length + 1);

    srg_lock_keys();
    struct member *member = member_of(srg_table_get(&family->table, id, length));
    if (!member && fresh) {
        *fresh = (struct member){handle, family->members};
        memcpy(fresh->id, id, length + 1);
        if (srg_table_put(&family->table, fresh->id))
            member = family->members = fresh;
    }
    srg_unlock_keys();

    if (!member || member != fresh) {
        statreg_release(&handle);
        free(fresh);
    }
    if (member)
        return &member->handle;
    srg_drop(family->registry, SRG_DROP_NO_MEMORY, 1);
    srg_no_memory();
    return &harmless;
}

static const void *member_handle(statreg_family *family, enum statreg_kind kind,
                                 const char *const values[])
{
    char id[ID_SIZE];
    size_t length;
    if (!family || family->kind != kind) {
        srg_fail(family ? -EPROTOTYPE : -EFAULT,
                 family ? "the family has another kind of stat" : "the family is NULL");
        return refuse(family);
    }
    if (spell_id(family, values, id, &length) != 0)
        return refuse(family);

    const struct member *member = member_of(srg_table_get_unlocked(&family->table, id, length));
    return member ? &member->handle : add_member(family, values, id, length);
}

#define DEFINE_LOOKUP(type, kind)                                                                 \
    const statreg_##type *statreg_##type##_in(statreg_family *family, const char *const values[]) \
    {                                                                                             \
        return member_handle(family, kind, values);                                               \
    }

DEFINE_LOOKUP(counter, STATREG_COUNTER)
DEFINE_LOOKUP(avg, STATREG_AVG)
DEFINE_LOOKUP(stddev, STATREG_STDDEV)
DEFINE_LOOKUP(detailed, STATREG_DETAILED)
DEFINE_LOOKUP(histogram, STATREG_HISTOGRAM)
DEFINE_LOOKUP(gauge, STATREG_GAUGE)
DEFINE_LOOKUP(real_gauge, STATREG_REAL_GAUGE)
DEFINE_LOOKUP(region, STATREG_REGION)
