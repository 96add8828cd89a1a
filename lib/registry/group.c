/* Opening and releasing the fields of a STAT_GROUP. */
#include <statreg/group.h>
#include <string.h>

#include "base/error.h"
#include "base/text.h"
#include "registry/duration.h"
#include "registry/family.h"

struct family_terms {
    const char *const *label_names;
    size_t label_count;
    uint64_t idle_ms;
};

struct opening {
    struct statreg_field_ field;
    struct statreg_handle *handle;
    statreg_registry *registry;
    const char *instance;
    const struct statreg_label *labels;
    size_t label_count;
    const struct family_terms *family; /* NULL for a field that is one stat */
    int first_error;
    const char *reason;
};

static int open_family(const struct opening *opening, const char *name,
                       const struct statreg_options *options)
{
    const struct family_terms *terms = opening->family;
    statreg_family *family;
    int error =
        srg_family_new(&family, opening->registry, (enum statreg_kind)opening->field.kind, name,
                       terms->label_names, terms->label_count, options, terms->idle_ms);
    if (error == -ENOMEM)
        srg_drop(opening->registry, SRG_DROP_NO_MEMORY, 1);
    if (error)
        return error;
    family->has_usages = true;
    memcpy(opening->handle, &family, sizeof(void *));
    return 0;
}

/* A field that is a family starts with a pointer to it, and has no entry. */
static statreg_family *family_of(const struct statreg_handle *field)
{
    statreg_family *family = NULL;
    if (!field->entry_)
        memcpy(&family, field, sizeof(void *));
    return family;
}

static int open_field(const struct opening *opening)
{
    struct statreg_options options = opening->field.options;
    char *name = malloc(strlen(opening->instance) + 1 + strlen(options.field) + 1);
    if (!name) {
        srg_drop(opening->registry, SRG_DROP_NO_MEMORY, 1);
        return srg_no_memory();
    }
    stpcpy(stpcpy(stpcpy(name, opening->instance), "/"), options.field);

    struct statreg_label labels[STATREG_MAX_LABELS];
    int error = 0;
    /* Outside a declaration, a list of no labels is usual. */
    if (options.labels && !options.label_count)
        srg_drop(opening->registry, SRG_DROP_OPTIONS, 1);
    if (opening->label_count)
        error = srg_prepend_labels(&options, opening->labels, opening->label_count, labels);
    if (!error && opening->family)
        error = open_family(opening, name, &options);
    else if (!error)
        error = srg_open_handle(opening->handle, opening->registry,
                                (enum statreg_kind)opening->field.kind, name, &options);
    free(name);
    return error;
}

/* Nobody sees the result of a global's init. The program's text bounds the number of these keys. */
static void count_lost_field(const struct opening *opening)
{
    const struct statreg_label labels[] = {{"group", opening->field.options.group},
                                           {"field", opening->field.options.field},
                                           {"cause", statreg_last_error()}};
    const struct statreg_options options = {
        .help = "Fields of groups that failed to open", .labels = labels, .label_count = 3};
    struct statreg_entry *entry;
    if (srg_open(opening->registry, STATREG_COUNTER, "statreg/dropped/fields", &options,
                 SRG_PIN | SRG_OWN_STAT, &entry) == 0)
        srg_block_add(entry->block, entry->position, 1);
    else
        srg_drop(opening->registry, SRG_DROP_NO_MEMORY, 1);
}

static void note_error(struct opening *opening, int error)
{
    if (error && !opening->first_error) {
        opening->first_error = error;
        opening->reason = statreg_last_error();
    }
}

static void open_described(struct statreg_field_ *field)
{
    struct opening *opening = (struct opening *)field;
    if (field->kind == STATREG_KIND_statreg_probe_)
        return;
    int error = srg_check_text(opening->instance);
    if (!error)
        error = open_field(opening);
    note_error(opening, error);
    if (error && error != -ENOSPC && error != -ENOMEM) /* these two are counted already */
        count_lost_field(opening);
}

int statreg_describe_family_(struct statreg_field_ *field, const char *const label_names[],
                             size_t label_count, uint64_t idle_ms)
{
    struct opening *opening = (struct opening *)field;
    const struct family_terms terms = {label_names, label_count, idle_ms};
    opening->family = &terms;
    open_described(field);
    opening->family = NULL;
    return 0;
}

int statreg_group_open_(struct statreg_group_ *group, size_t field_count,
                        statreg_describe_ *describe, statreg_registry *registry,
                        const char *instance, const struct statreg_label *labels,
                        size_t label_count)
{
    if (!registry)
        return srg_no_registry();
    struct opening opening = {
        .registry = registry, .instance = instance, .labels = labels, .label_count = label_count};
    for (size_t i = 0; i < field_count; i++) {
        opening.field = (struct statreg_field_){.open = open_described};
        opening.handle = &srg_group_handles(group)[i];
        describe(i, &opening.field);
    }

    struct srg_time_unit *units;
    int error = srg_check_text(instance);
    if (error)
        return error;
    if (!srg_time_units_new(srg_group_handles(group), field_count, &units) ||
        !srg_instance_open(group, instance, units)) {
        for (size_t i = 0; i < field_count; i++)
            srg_drop(registry, SRG_DROP_NO_MEMORY,
                     srg_group_handles(group)[i].entry_ || family_of(&srg_group_handles(group)[i]));
        statreg_group_release_(group, field_count);
        return srg_no_memory();
    }
    return opening.first_error ? srg_fail(opening.first_error, opening.reason) : 0;
}

void statreg_group_release_(struct statreg_group_ *group, size_t field_count)
{
    struct statreg_handle *handles = srg_group_handles(group);
    if (group->instance && !srg_instance_close(group))
        memset(handles, 0, field_count * sizeof *handles);
    for (size_t i = 0; i < field_count; i++) {
        statreg_family_free(family_of(&handles[i]));
        statreg_release(&handles[i]);
        memset(&handles[i], 0, sizeof *handles);
    }
}

bool statreg_group_is_open_(const struct statreg_group_ *group)
{
    return group->instance && srg_instance_of(group);
}
