/* Opening and releasing the fields of a STAT_GROUP. */
#include <statreg/group.h>
#include <string.h>

#include "base/error.h"
#include "base/text.h"
#include "registry/registry.h"

static struct statreg_handle *handles_of(struct statreg_group_ *group)
{
    return (struct statreg_handle *)(group + 1);
}

struct opening {
    struct statreg_field_ field;
    struct statreg_handle *handle;
    statreg_registry *registry;
    const char *instance;
    const struct statreg_label *labels;
    size_t label_count;
    int first_error;
    const char *reason;
};

static int open_field(const struct opening *opening)
{
    struct statreg_options options = opening->field.options;
    char name[STATREG_MAX_KEY + 1];
    if (strlen(opening->instance) + 1 + strlen(options.field) > STATREG_MAX_KEY)
        return srg_fail(-ENAMETOOLONG, "the key is longer than 4096 bytes");
    stpcpy(stpcpy(stpcpy(name, opening->instance), "/"), options.field);

    struct statreg_label labels[STATREG_MAX_LABELS];
    int error = srg_prepend_labels(&options, opening->labels, opening->label_count, labels);
    return error ? error
                 : srg_open_handle(opening->handle, opening->registry,
                                   (enum statreg_kind)opening->field.kind, name, &options);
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
    if (field->kind != STATREG_KIND_statreg_probe_)
        note_error(opening, open_field(opening));
}

int statreg_group_open_(struct statreg_group_ *group, size_t field_count,
                        statreg_describe_ *describe, statreg_registry *registry,
                        const char *instance, const struct statreg_label *labels,
                        size_t label_count)
{
    int error = registry ? srg_check_text(instance) : srg_no_registry();
    if (error)
        return error;
    struct opening opening = {
        .registry = registry, .instance = instance, .labels = labels, .label_count = label_count};
    if (!(group->instance = strdup(instance)))
        note_error(&opening, srg_no_memory());

    for (size_t i = 0; i < field_count; i++) {
        opening.field = (struct statreg_field_){.open = open_described};
        opening.handle = &handles_of(group)[i];
        describe(i, &opening.field);
    }
    return opening.first_error ? srg_fail(opening.first_error, opening.reason) : 0;
}

void statreg_group_release_(struct statreg_group_ *group, size_t field_count)
{
    for (size_t i = 0; i < field_count; i++)
        statreg_release(&handles_of(group)[i]);
    free(group->instance);
    group->instance = NULL;
}
