/* Opening and releasing the fields of a STAT_GROUP. */
#include <statreg/group.h>
#include <string.h>

#include "core/error.h"
#include "core/registry.h"
#include "core/text.h"

static struct statreg_handle *handles_of(struct statreg_group_ *group)
{
    return (struct statreg_handle *)(group + 1);
}

static int open_field(struct statreg_handle *handle, statreg_registry *registry,
                      const char *instance, struct statreg_field_ *field,
                      const struct statreg_label *group_labels, size_t group_label_count)
{
    struct statreg_options *options = &field->options;
    char name[STATREG_MAX_KEY + 1];
    if (strlen(instance) + 1 + strlen(options->field) > STATREG_MAX_KEY)
        return srg_fail(-ENAMETOOLONG, "the key is longer than 4096 bytes");
    stpcpy(stpcpy(stpcpy(name, instance), "/"), options->field);

    struct statreg_label labels[STATREG_MAX_LABELS];
    int error = srg_prepend_labels(options, group_labels, group_label_count, labels);
    if (!error)
        error = srg_open_handle(handle, registry, (enum statreg_kind)field->kind, name, options, 0);
    options->labels = NULL;
    return error;
}

int statreg_group_open_(struct statreg_group_ *group, size_t field_count,
                        statreg_describe_ *describe, statreg_registry *registry,
                        const char *instance, const struct statreg_label *labels,
                        size_t label_count)
{
    int first_error = registry ? srg_check_text(instance) : srg_no_registry();
    if (first_error)
        return first_error;
    if (!(group->instance = strdup(instance)))
        first_error = srg_no_memory();

    const char *reason = statreg_last_error();
    for (size_t i = 0; i < field_count; i++) {
        struct statreg_field_ field = {0};
        describe(i, &field);
        if (field.kind == STATREG_KIND_probe)
            continue;
        int error =
            open_field(&handles_of(group)[i], registry, instance, &field, labels, label_count);
        if (error && !first_error) {
            first_error = error;
            reason = statreg_last_error();
        }
    }
    return first_error ? srg_fail(first_error, reason) : 0;
}

void statreg_group_release_(struct statreg_group_ *group, size_t field_count)
{
    for (size_t i = 0; i < field_count; i++)
        statreg_release(&handles_of(group)[i]);
    free(group->instance);
    group->instance = NULL;
}
