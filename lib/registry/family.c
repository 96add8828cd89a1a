/* A family finds its members by their label values, without spelling or sorting a key. */
#include <string.h>
#include <sys/param.h>

#include "base/error.h"
#include "base/hash.h"
#include "lane/lane.h"
#include "registry/duration.h"
#include "registry/expiry.h"

/* A value of under 8 bytes is its own digest. A longer one has its hash, with this bit. */
#define LONG_VALUE (UINT64_C(1) << 63)

static const struct statreg_handle harmless_handle;

/* Gives `options` the family's labels, with a value that stands in for any. */
static int add_label_names(struct statreg_options *options, const char *const names[], size_t count,
                           struct statreg_label labels[STATREG_MAX_LABELS])
{
    struct statreg_label named[STATREG_MAX_LABELS];
    for (size_t i = 0; names && i < count && i < STATREG_MAX_LABELS; i++)
        named[i] = (struct statreg_label){names[i], "?"};
    return srg_prepend_labels(options, names ? named : NULL, count, labels);
}

int srg_family_new(statreg_family **created, statreg_registry *registry, enum statreg_kind kind,
                   const char *name, const char *const label_names[], size_t label_count,
                   const struct statreg_options *options, uint64_t idle_ms)
{
    struct statreg_options all = options ? *options : srg_no_options;
    struct statreg_label labels[STATREG_MAX_LABELS];
    struct srg_spelling key;
    int error;
    *created = NULL;
    if (!registry)
        return srg_no_registry();
    if (!statreg_kind_name(kind) || kind == STATREG_TIMER)
        return srg_fail(-EINVAL, "no family can have that kind");
    if ((error = srg_options_check_declared(kind, options)) ||
        (error = add_label_names(&all, label_names, label_count, labels)) ||
        (error = srg_spell(&key, kind, name, &all)))
        return error;
    srg_spelling_free(&key);

    size_t name_size = strlen(name) + 1;
    statreg_family *family = calloc(1, sizeof *family + name_size);
    if (!family || !(family->kept = srg_options_copy(name, &all))) {
        free(family);
        return srg_no_memory();
    }
    srg_drop_uncounted(registry, options);
    family->registry = registry;
    family->kind = kind;
    family->label_count = label_count;
    family->warmup = all.warmup;
    family->idle_ns = MIN(idle_ms, UINT64_MAX / 1000000) * 1000000;
    family->unguarded_kind = idle_ms ? -1 : (int)kind;
    family->has_usages = idle_ms;
    memcpy(family->name, name, name_size);
    if (idle_ms)
        srg_expiry_add(family);
    *created = family;
    return 0;
}

statreg_family *statreg_family_new_expiring(statreg_registry *registry, enum statreg_kind kind,
                                            const char *name, const char *const label_names[],
                                            size_t label_count,
                                            const struct statreg_options *options, uint64_t idle_ms)
{
    statreg_family *family;
    srg_family_new(&family, registry, kind, name, label_names, label_count, options, idle_ms);
    return family;
}

statreg_family *statreg_family_new(statreg_registry *registry, enum statreg_kind kind,
                                   const char *name, const char *const label_names[],
                                   size_t label_count, const struct statreg_options *options)
{
    return statreg_family_new_expiring(registry, kind, name, label_names, label_count, options, 0);
}

static void free_member(void *member)
{
    statreg_release(&((struct srg_member *)member)->handle);
    free(member);
}

void statreg_family_free(statreg_family *family)
{
    if (!family)
        return;
    if (family->idle_ns)
        srg_expiry_remove(family);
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
static inline bool measure_sought(struct sought *sought, const statreg_family *family,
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
    const struct srg_member *member = item;
    const struct sought *sought = context;
    for (size_t i = 0; i < sought->count; i++)
        if (member->values[i].digest != sought->digests[i] ||
            (sought->digests[i] & LONG_VALUE &&
             strcmp(member->values[i].text, sought->values[i]) != 0))
            return false;
    return true;
}

static struct srg_member *find_member(statreg_family *family, const struct sought *sought)
{
    return srg_roster_find(&family->members, sought->hash, has_values, sought);
}

static struct srg_member *new_member(const statreg_family *family, struct statreg_handle handle,
                                     const struct sought *sought)
{
    struct srg_member *member;
    size_t fixed = sizeof *member + sought->count * sizeof *member->values +
                   (family->has_usages ? sizeof(struct statreg_usage_) : 0);
    size_t size = fixed;
    for (size_t i = 0; i < sought->count; i++)
        size += strlen(sought->values[i]) + 1;
    if (!(member = malloc(size)))
        return NULL;
    *member = (struct srg_member){handle, sought->hash};
    if (family->has_usages)
        *srg_member_usage(family, member) =
            (struct statreg_usage_){.unit = srg_time_unit_of(&handle)};
    char *text = (char *)member + fixed;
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

static int refuse_member(const statreg_family *family, int error)
{
    srg_drop(family->registry, SRG_DROP_LABELS, 1);
    return error;
}

static int lack_memory(const statreg_family *family)
{
    srg_drop(family->registry, SRG_DROP_NO_MEMORY, 1);
    return srg_no_memory();
}

static bool try_claim(const statreg_family *family, struct srg_member *member, uint64_t claim)
{
    return member && (!family->idle_ns || srg_usage_claim(srg_member_usage(family, member), claim));
}

/* Threads may race to add one member. They open the same key, so the loser's copy can go. */
__attribute__((noinline)) static int add_member(statreg_family *family, const struct sought *sought,
                                                uint64_t claim, struct srg_member **added)
{
    SRG_KEEP_ERRNO;
    struct statreg_handle handle;
    int error = open_member(family, sought->values, &handle);
    if (error) /* these two are counted already */
        return error == -ENOSPC || error == -ENOMEM ? error : refuse_member(family, error);
    struct srg_member *fresh = new_member(family, handle, sought);

    srg_lock_keys();
    struct srg_member *member = find_member(family, sought);
    if (!member && fresh && srg_roster_add(&family->members, fresh, srg_member_hash))
        member = fresh;
    try_claim(family, member, claim);
    srg_unlock_keys();

    if (!member || member != fresh) {
        statreg_release(&handle);
        free(fresh);
    }
    *added = member;
    return member ? 0 : lack_memory(family);
}

/* `member` is NULL after a failure. `epoch` is to be left in any case, unless it is NULL. */
struct family_visit {
    struct srg_member *member;
    ck_epoch_record_t *epoch;
};

/* Finds or adds a member. In a family that expires it enters an epoch, and claims the member. */
static inline int enter_family(struct family_visit *visit, statreg_family *family,
                               const char *const values[], uint64_t claim)
{
    struct sought sought; /* too large to zero */
    if (!measure_sought(&sought, family, values))
        return refuse_member(family, srg_fail(-EFAULT, "a label's value is NULL"));
    if (family->idle_ns) {
        struct srg_lane *lane = srg_this_lane();
        if (!lane)
            return lack_memory(family);
        srg_epoch_begin(visit->epoch = &lane->epoch);
    }
    struct srg_member *member = srg_roster_guess(&family->members, sought.hash);
    if (!STATREG_LIKELY_(member && has_values(member, &sought)))
        member = find_member(family, &sought);
    if (!try_claim(family, member, claim))
        return add_member(family, &sought, claim, &visit->member);
    visit->member = member;
    return 0;
}

static const struct statreg_handle *handle_of(const struct family_visit *visit)
{
    return visit->member ? &visit->member->handle : &harmless_handle;
}

void statreg_member_leave_(void *epoch)
{
    if (epoch)
        srg_epoch_end(epoch);
}

__attribute__((flatten)) struct statreg_entered_ statreg_member_enter_(statreg_family *family,
                                                                       const char *const values[])
{
    struct family_visit visit = {0};
    if (family)
        enter_family(&visit, family, values, 0);
    return (struct statreg_entered_){handle_of(&visit), visit.epoch};
}

struct statreg_held_ statreg_member_hold_(statreg_family *family, const char *const values[])
{
    struct family_visit visit = {0};
    if (family)
        enter_family(&visit, family, values, SRG_HELD_ONCE);
    statreg_member_leave_(visit.epoch);
    return (struct statreg_held_){handle_of(&visit),
                                  visit.member ? srg_member_usage(family, visit.member) : NULL};
}

/* The caller has `least` values for certain, and `most` at most. */
static int check_request(const statreg_family *family, enum statreg_kind kind, size_t least,
                         size_t most)
{
    if (!family)
        return srg_fail(-EFAULT, "the family is NULL");
    if (family->kind != kind)
        return refuse_member(family, srg_fail(-EPROTOTYPE, "the family has another kind of stat"));
    if (most < family->label_count)
        return refuse_member(
            family, srg_fail(-EINVAL, "there are fewer values than the family has labels"));
    if (least > family->label_count)
        return refuse_member(family,
                             srg_fail(-EINVAL, "there are more values than the family has labels"));
    return 0;
}

int statreg_family_open(struct statreg_handle *handle, statreg_family *family,
                        enum statreg_kind kind, const char *const values[], size_t value_count)
{
    if (!handle)
        return srg_fail(-EFAULT, "the handle is NULL");
    struct family_visit visit = {0};
    int error = check_request(family, kind, value_count, value_count);
    if (!error)
        error = enter_family(&visit, family, values, 0);
    *handle = *handle_of(&visit);
    if (handle->entry_)
        srg_add_owner(handle->entry_);
    statreg_member_leave_(visit.epoch);
    return error;
}

__attribute__((noinline)) static const void *search(statreg_family *family, enum statreg_kind kind,
                                                    const char *const values[], size_t room)
{
    struct family_visit visit = {0};
    if (check_request(family, kind, 0, room) == 0)
        enter_family(&visit, family, values, SRG_KEPT);
    statreg_member_leave_(visit.epoch);
    return handle_of(&visit);
}

__attribute__((flatten, noinline)) const void *statreg_member_(statreg_family *family,
                                                               enum statreg_kind kind,
                                                               const char *const values[],
                                                               size_t room)
{
    struct sought sought;
    const struct srg_member *member = family && family->unguarded_kind == (int)kind &&
                                              room >= family->label_count &&
                                              measure_sought(&sought, family, values)
                                          ? srg_roster_guess(&family->members, sought.hash)
                                          : NULL;
    return STATREG_LIKELY_(member && has_values(member, &sought))
               ? &member->handle
               : search(family, kind, values, room);
}

#define DEFINE_LOOKUP(type, kind)                                           \
    const statreg_##type *(statreg_##type##_in)(statreg_family * family,    \
                                                const char *const values[]) \
    {                                                                       \
        return statreg_member_(family, kind, values, SIZE_MAX);             \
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
