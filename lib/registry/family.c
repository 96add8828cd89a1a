/* A family finds its members by their label values, without spelling or sorting a key. */
#include <statreg/family.h>
#include <string.h>

#include "base/error.h"
#include "base/hash.h"
#include "registry/registry.h"

/* A value of under 8 bytes is its own digest. A longer one has its hash, with this bit. */
#define LONG_VALUE (UINT64_C(1) << 63)

struct member {
    struct statreg_handle handle;
    uint64_t hash;
    struct {
        uint64_t digest;
        const char *text; /* after this array */
    } values[];
};

struct statreg_family {
    struct srg_roster *members;
    statreg_registry *registry;
    enum statreg_kind kind;
    size_t label_count;
    uint64_t warmup;
    struct srg_kept_options *kept; /* its first label_count labels have a stand-in value */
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
        srg_options_check_declared(kind, options) ||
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

static void free_member(void *member)
{
    statreg_release(&((struct member *)member)->handle);
    free(member);
}

void statreg_family_free(statreg_family *family)
{
    if (!family)
        return;
    srg_roster_free(family->members, free_member);
    srg_options_drop(family->kept);
    free(family);
}

/* What a lookup asks for. It borrows the values, since a copy would cost as much as the lookup. */
struct sought {
    const char *const *values;
    size_t count;
    uint64_t hash;
    uint64_t digests[STATREG_MAX_LABELS];
};

/* A value that is too long matches no member, and is refused when its key is spelt. */
static inline uint64_t digest_of(const char *value)
{
    uint64_t bytes = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < sizeof bytes; i++) {
        if (!value[i])
            return bytes;
        bytes = bytes << 8 | (unsigned char)value[i];
    }
    return srg_hash(value, strnlen(value, STATREG_MAX_KEY + 1)) | LONG_VALUE;
}

/* False for NULL. */
static inline bool measure(struct sought *sought, const statreg_family *family,
                           const char *const values[])
{
    size_t count = family->label_count;
    if (count && !values)
        return false;
    for (size_t i = 0; i < count; i++) {
        if (!values[i])
            return false;
        sought->digests[i] = digest_of(values[i]);
    }
    sought->values = values;
    sought->count = count;
    sought->hash = srg_roster_hash((const char *)sought->digests, count * sizeof(uint64_t));
    return true;
}

static inline bool has_values(const void *item, const void *context)
{
    const struct member *member = item;
    const struct sought *sought = context;
    for (size_t i = 0; i < sought->count; i++)
        if (member->values[i].digest != sought->digests[i] ||
            (sought->digests[i] & LONG_VALUE &&
             strcmp(member->values[i].text, sought->values[i]) != 0))
            return false;
    return true;
}

static struct member *find(statreg_family *family, const struct sought *sought)
{
    return srg_roster_find(&family->members, sought->hash, has_values, sought);
}

static uint64_t hash_of(const void *member)
{
    return ((const struct member *)member)->hash;
}

static struct member *new_member(struct statreg_handle handle, const struct sought *sought)
{
    struct member *member;
    size_t size = sizeof *member + sought->count * sizeof *member->values;
    for (size_t i = 0; i < sought->count; i++)
        size += strlen(sought->values[i]) + 1;
    if (!(member = malloc(size)))
        return NULL;
    *member = (struct member){handle, sought->hash};
    char *text = (char *)&member->values[sought->count];
    for (size_t i = 0; i < sought->count; i++) {
        member->values[i].digest = sought->digests[i];
        member->values[i].text = text;
        text = stpcpy(text, sought->values[i]) + 1;
    }
    return member;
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
static const struct statreg_handle *add_member(statreg_family *family, const struct sought *sought)
{
    SRG_KEEP_ERRNO;
    struct statreg_handle handle;
    int error = open_member(family, sought->values, &handle);
    if (error) /* these two are counted already */
        return error == -ENOSPC || error == -ENOMEM ? &harmless : refuse(family);
    struct member *fresh = new_member(handle, sought);

    srg_lock_keys();
    struct member *member = find(family, sought);
    if (!member && fresh && srg_roster_add(&family->members, fresh, hash_of))
        member = fresh;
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

__attribute__((noinline)) static const void *search(statreg_family *family, enum statreg_kind kind,
                                                    const char *const values[])
{
    if (!family || family->kind != kind) {
        srg_fail(family ? -EPROTOTYPE : -EFAULT,
                 family ? "the family has another kind of stat" : "the family is NULL");
        return refuse(family);
    }
    struct sought sought; /* too large to zero */
    if (!measure(&sought, family, values)) {
        srg_fail(-EFAULT, "a label's value is NULL");
        return refuse(family);
    }
    const struct member *member = find(family, &sought);
    return member ? &member->handle : add_member(family, &sought);
}

__attribute__((flatten, noinline)) static const void *
member_handle(statreg_family *family, enum statreg_kind kind, const char *const values[])
{
    struct sought sought;
    const struct member *member = family && family->kind == kind && measure(&sought, family, values)
                                      ? srg_roster_guess(&family->members, sought.hash)
                                      : NULL;
    return STATREG_LIKELY_(member && has_values(member, &sought)) ? &member->handle
                                                                  : search(family, kind, values);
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
DEFINE_LOOKUP(real_counter, STATREG_REAL_COUNTER)
DEFINE_LOOKUP(real_avg, STATREG_REAL_AVG)
DEFINE_LOOKUP(real_stddev, STATREG_REAL_STDDEV)
DEFINE_LOOKUP(real_histogram, STATREG_REAL_HISTOGRAM)
DEFINE_LOOKUP(region, STATREG_REGION)
