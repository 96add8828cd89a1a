#include "snapshot/key.h"

#include <string.h>

#include "base/error.h"
#include "base/text.h"

static bool is_label_name(const char *name)
{
    if (!name || !*name || (*name >= '0' && *name <= '9'))
        return false;
    for (; *name; name++) {
        int lower = *name | 0x20;
        if (!(lower >= 'a' && lower <= 'z') && !(*name >= '0' && *name <= '9') && *name != '_')
            return false;
    }
    return true;
}

static int insert_label(struct srg_key *key, struct statreg_label label)
{
    if (!is_label_name(label.name))
        return srg_fail(-EINVAL, "a label's name does not match [a-zA-Z_][a-zA-Z0-9_]*");
    if (label.value && !*label.value)
        return 0;
    int error = srg_check_text(label.value);
    if (error)
        return error;

    size_t at = key->label_count++;
    for (; at > 0; at--) {
        int order = strcmp(key->labels[at - 1].name, label.name);
        if (order == 0)
            return srg_fail(-EINVAL, "two labels have the same name");
        if (order < 0)
            break;
        key->labels[at] = key->labels[at - 1];
    }
    key->labels[at] = label;
    return 0;
}

/* Past the limit it only counts. */
static void put(struct srg_key *key, char byte)
{
    if (key->length <= STATREG_MAX_KEY)
        key->text[key->length] = byte;
    key->length++;
}

static void put_escaped(struct srg_key *key, const char *text)
{
    for (; *text && key->length <= STATREG_MAX_KEY; text++) {
        if (*text == '"' || *text == '\\' || *text == '\n')
            put(key, '\\');
        put(key, (char)(*text == '\n' ? 'n' : *text));
    }
}

int srg_key_make(struct srg_key *key, const char *name, const struct statreg_label *labels,
                 size_t label_count)
{
    int error = srg_check_text(name);
    if (error)
        return error;
    if (label_count > STATREG_MAX_LABELS)
        return srg_fail(-EINVAL, "a key has more than 32 labels");
    if (label_count && !labels)
        return srg_fail(-EFAULT, "the labels are NULL");
    key->name = name;
    key->label_count = 0;
    for (size_t i = 0; i < label_count; i++)
        if ((error = insert_label(key, labels[i])))
            return error;

    key->length = (size_t)(stpcpy(key->text, name) - key->text);
    for (size_t i = 0; i < key->label_count; i++) {
        put(key, i ? ',' : '{');
        put_escaped(key, key->labels[i].name);
        put(key, '=');
        put(key, '"');
        put_escaped(key, key->labels[i].value);
        put(key, '"');
    }
    if (key->label_count)
        put(key, '}');
    if (key->length > STATREG_MAX_KEY)
        return srg_fail(-ENAMETOOLONG, "the key with its labels is longer than 4096 bytes");
    key->text[key->length] = '\0';
    return 0;
}

int srg_prepend_labels(struct statreg_options *options, const struct statreg_label *first,
                       size_t count, struct statreg_label joined[STATREG_MAX_LABELS])
{
    if (count > STATREG_MAX_LABELS || options->label_count > STATREG_MAX_LABELS - count)
        return srg_fail(-EINVAL, "a key has more than 32 labels");
    if ((count && !first) || (options->label_count && !options->labels))
        return srg_fail(-EFAULT, "the labels are NULL");
    for (size_t i = 0; i < count + options->label_count; i++)
        joined[i] = i < count ? first[i] : options->labels[i - count];
    options->labels = joined;
    options->label_count += count;
    return 0;
}
