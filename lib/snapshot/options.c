#include "snapshot/options.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/hash.h"
#include "base/references.h"
#include "base/reserved.h"
#include "base/text.h"
#include "snapshot/decimals.h"
#include "snapshot/formula.h"
#include "snapshot/kinds.h"
#include "snapshot/round.h"

const struct statreg_options srg_no_options;

static size_t bound_count(const struct statreg_options *options)
{
    return options->bucket_count ? options->bucket_count - 1 : options->bound_count;
}

static uint64_t decimals_in(const struct statreg_options *options)
{
    return options->decimals ? options->decimals : SRG_DEFAULT_DECIMALS;
}

/* -1, which no bound may be, if it is out of range. */
static int64_t real_bound_at(const struct statreg_options *options, size_t index)
{
    int64_t bits, steps;
    memcpy(&bits, &options->real_bounds[index], sizeof bits);
    return srg_steps_of(bits, decimals_in(options), &steps) ? steps : -1;
}

static int64_t bound_at(const struct statreg_options *options, size_t index)
{
    if (options->real_bounds && !options->bounds)
        return real_bound_at(options, index);
    return options->bucket_count ? options->bucket_width * (int64_t)(index + 1) - 1
                                 : options->bounds[index];
}

static int check_buckets(const struct statreg_options *options)
{
    if (options->bucket_count || options->bucket_width) {
        if (options->bound_count)
            return srg_fail(-EINVAL, "a histogram has both bounds and a bucket width");
        if (options->bucket_count < 2 || options->bucket_count > STATREG_MAX_BUCKETS)
            return srg_fail(-EINVAL, "a histogram's bucket_count must be from 2 to 2048");
        if (options->bucket_width < 1 ||
            options->bucket_width > INT64_MAX / (int64_t)bound_count(options))
            return srg_fail(-EINVAL, "a histogram's bucket_width is below 1, or overflows int64");
        return 0;
    }
    if (options->bound_count >= STATREG_MAX_BUCKETS)
        return srg_fail(-EINVAL, "a histogram has more than 2047 bounds");
    if (options->bound_count && !options->bounds && !options->real_bounds)
        return srg_fail(-EFAULT, "a histogram's bounds are NULL");
    for (size_t i = 0; i < options->bound_count; i++)
        if (bound_at(options, i) <= (i ? bound_at(options, i - 1) : -1))
            return srg_fail(-EINVAL, options->bounds
                                         ? "a histogram's bounds do not ascend from 0 or more"
                                         : "a histogram's real_bounds, rounded to its decimals, "
                                           "are out of range or do not ascend from 0 or more");
    return 0;
}

static int check_details(const struct statreg_options *options)
{
    if (options->detail_count > STATREG_MAX_BUCKETS)
        return srg_fail(-EINVAL, "a stat has more than 2048 details");
    if (options->detail_count && !options->details)
        return srg_fail(-EFAULT, "the details are NULL");
    for (size_t i = 0; i < options->detail_count; i++) {
        int error = srg_check_text(options->details[i]);
        if (error)
            return error;
        for (size_t j = 0; j < i; j++)
            if (strcmp(options->details[i], options->details[j]) == 0)
                return srg_fail(-EEXIST, "two details have the same name");
    }
    return 0;
}

static bool ends_in_field(const char *name, const char *field)
{
    const char *slash = strrchr(name, '/');
    return slash && slash != name && strcmp(slash + 1, field) == 0;
}

static bool has_unknown_extension(const struct statreg_options_extension *extension)
{
    return extension && extension->size > sizeof *extension &&
           !srg_all_zero(extension + 1, extension->size - sizeof *extension);
}

int srg_options_check(enum statreg_kind kind, const char *name,
                      const struct statreg_options *options)
{
    const char *texts[] = {options->help, options->unit, options->group, options->field,
                           options->ratio};
    int error;
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        if (texts[i] && *texts[i] && (error = srg_check_text(texts[i])))
            return error;
    if (has_unknown_extension(options->extension))
        return srg_unknown_option();
    if (!options->group != !options->field ||
        (options->field &&
         (!*options->group || !*options->field || !ends_in_field(name, options->field))))
        return srg_fail(-EINVAL, "group and field go together, on a name <instance>/<field>");
    if ((error = srg_formula_check(name, options)))
        return error;
    if (!srg_kind_has(kind, STATREG_FIGURE_BUCKETS) &&
        (options->bound_count || options->bucket_count || options->bucket_width))
        return srg_fail(-EINVAL, "only a histogram has buckets");
    if (!srg_kinds[kind].has_decimals && options->decimals)
        return srg_fail(-EINVAL, "only a real counter, avg, stddev or histogram has decimals");
    if (options->decimals > STATREG_MAX_DECIMALS)
        return srg_fail(-EINVAL, "a stat has more than 18 decimals");
    if (kind != STATREG_REAL_HISTOGRAM && options->real_bounds)
        return srg_fail(-EINVAL, "only a real histogram has real_bounds");
    if (kind == STATREG_REAL_HISTOGRAM && (options->bucket_count || options->bucket_width))
        return srg_fail(-EINVAL, "a real histogram takes real_bounds, not a bucket width");
    if (!srg_kind_has(kind, STATREG_FIGURE_DETAILS) && options->detail_count)
        return srg_fail(-EINVAL, "only a detailed stat has details");
    if (!srg_kinds[kind].range_figures && options->range)
        return srg_fail(-EINVAL, "only a gauge has a range");
    if (!srg_kind_has(kind, STATREG_FIGURE_WARMUPS) && options->warmup)
        return srg_fail(-EINVAL, "only a region has a warm-up");
    if (srg_kinds[kind].is_profile && options->unit && strcmp(options->unit, "ns") != 0)
        return srg_fail(-EINVAL, "the unit of a timer or region is always ns");
    if (kind == STATREG_TIMER && options->label_count)
        return srg_fail(-EINVAL, "a timer has no labels");
    return (error = check_buckets(options)) ? error : check_details(options);
}

int srg_options_check_declared(enum statreg_kind kind, const struct statreg_options *options)
{
    return kind == STATREG_REAL_HISTOGRAM && options && options->bounds && !options->real_bounds &&
                   !srg_has_round_bounds(options)
               ? srg_fail(-EINVAL, "a real histogram takes real_bounds, not bounds")
               : 0;
}

bool srg_same_buckets(const struct statreg_options *asked, const struct statreg_options *kept)
{
    if (bound_count(asked) != kept->bound_count)
        return false;
    for (size_t i = 0; i < kept->bound_count; i++)
        if (bound_at(asked, i) != kept->bounds[i])
            return false;
    return true;
}

bool srg_options_empty(const struct statreg_options *options)
{
    return !options->help && !options->ratio && !options->unit && !options->group &&
           !options->label_count && !options->detail_count && !bound_count(options) &&
           !options->range && !options->decimals;
}

/* While `next` is NULL, it only measures. */
struct packer {
    char *next;
    size_t size;
};

static const char *pack(struct packer *packer, const char *text)
{
    if (!text || !*text)
        return NULL;
    size_t size = strlen(text) + 1;
    char *packed = packer->next;
    packer->size += size;
    if (packed)
        packer->next = mempcpy(packed, text, size);
    return packed;
}

static void pack_texts(struct packer *packer, struct srg_kept_options *copy, const char *name,
                       const struct statreg_options *from)
{
    struct statreg_options *to = &copy->options;
    copy->name = from->label_count ? pack(packer, name) : NULL;
    to->help = pack(packer, from->help);
    to->unit = pack(packer, from->unit);
    to->group = pack(packer, from->group);
    to->field = pack(packer, from->field);
    to->ratio = pack(packer, from->ratio);
    for (size_t i = 0; i < from->label_count; i++) {
        struct statreg_label label = {pack(packer, from->labels[i].name), NULL};
        label.value = pack(packer, from->labels[i].value);
        if (to->labels)
            ((struct statreg_label *)to->labels)[i] = label;
    }
    for (size_t i = 0; i < from->detail_count; i++) {
        const char *detail = pack(packer, from->details[i]);
        if (to->details)
            ((const char **)to->details)[i] = detail;
    }
}

struct srg_kept_options *srg_options_copy(const char *name, const struct statreg_options *options)
{
    struct packer measure = {0};
    pack_texts(&measure, &(struct srg_kept_options){0}, name, options);
    size_t labels = options->label_count, details = options->detail_count;
    bool is_real = options->decimals || options->real_bounds;
    /* The round bounds are many, so all keys use one copy. */
    bool is_round = srg_has_round_bounds(options);
    size_t bounds = is_round ? 0 : bound_count(options), reals = is_real ? bounds : 0;
    struct srg_kept_options *copy =
        calloc(1, sizeof *copy + labels * sizeof(struct statreg_label) + details * sizeof(char *) +
                      bounds * sizeof(int64_t) + reals * sizeof(double) + measure.size);
    if (!copy)
        return NULL;

    struct statreg_label *label_array = (struct statreg_label *)(copy + 1);
    const char **detail_array = (const char **)(label_array + labels);
    int64_t *bound_array = (int64_t *)(detail_array + details);
    copy->references = 1;
    copy->options = (struct statreg_options){
        .labels = labels ? label_array : NULL,
        .label_count = labels,
        .details = details ? detail_array : NULL,
        .detail_count = details,
        .bounds = is_round ? statreg_round_bounds_
                  : bounds ? bound_array
                           : NULL,
        .bound_count = bound_count(options),
        .range = options->range,
        .decimals = options->decimals,
    };
    for (size_t i = 0; i < bounds; i++)
        bound_array[i] = bound_at(options, i);
    double *real_array = (double *)(bound_array + bounds);
    copy->options.real_bounds = reals ? real_array : NULL;
    for (size_t i = 0; i < reals; i++)
        real_array[i] = srg_real_of_steps(bound_array[i], decimals_in(options));
    pack_texts(&(struct packer){(char *)(real_array + reals), 0}, copy, name, options);
    return copy;
}

void srg_options_drop(struct srg_kept_options *copy)
{
    for (struct srg_kept_options *older; copy; copy = older) {
        if (!srg_drop_reference(&copy->references))
            return;
        older = copy->older;
        free(copy);
    }
}

static bool says_the_same(const struct statreg_options *asked, const struct statreg_options *kept)
{
    return srg_same_text(asked->field, kept->field) && srg_same_text(asked->group, kept->group) &&
           srg_same_text(asked->help, kept->help) && srg_same_text(asked->unit, kept->unit) &&
           srg_same_text(asked->ratio, kept->ratio) && asked->range == kept->range &&
           asked->decimals == kept->decimals && srg_same_buckets(asked, kept);
}

struct srg_kept_options *srg_options_copy_or_reuse(struct srg_recent_options *recent,
                                                   const char *name,
                                                   const struct statreg_options *options)
{
    if (options->label_count || options->detail_count)
        return srg_options_copy(name, options);
    const char *text = options->field  ? options->field
                       : options->help ? options->help
                       : options->unit ? options->unit
                                       : "";
    struct srg_kept_options **kept = &recent->by_text[(uint8_t)srg_hash(text, strlen(text))];
    if (!*kept || !says_the_same(options, &(*kept)->options)) {
        struct srg_kept_options *copy = srg_options_copy(name, options);
        if (!copy)
            return NULL;
        srg_options_drop(*kept);
        *kept = copy;
    }
    __atomic_fetch_add(&(*kept)->references, 1, __ATOMIC_RELAXED);
    return *kept;
}

void srg_recent_options_free(struct srg_recent_options *recent)
{
    for (size_t i = 0; i < sizeof recent->by_text / sizeof(void *); i++)
        srg_options_drop(recent->by_text[i]);
}
