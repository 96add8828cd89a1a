#include "snapshot/spelling.h"

#include <statreg/combine.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/text.h"
#include "snapshot/decimals.h"
#include "snapshot/kinds.h"
#include "snapshot/options.h"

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

static int insert_label(struct srg_spelling *spelling, struct statreg_label label)
{
    if (!is_label_name(label.name))
        return srg_fail(-EINVAL, "a label's name does not match [a-zA-Z_][a-zA-Z0-9_]*");
    if (label.value && !*label.value)
        return 0;
    int error = srg_check_text(label.value);
    if (error)
        return error;

    size_t at = spelling->options.label_count++;
    for (; at > 0; at--) {
        int order = strcmp(spelling->labels[at - 1].name, label.name);
        if (order == 0)
            return srg_fail(-EINVAL, "two labels have the same name");
        if (order < 0)
            break;
        spelling->labels[at] = spelling->labels[at - 1];
    }
    spelling->labels[at] = label;
    return 0;
}

/* Past `room` it only counts. */
struct pen {
    char *text;
    size_t room, length;
};

static void pen_byte(struct pen *pen, char byte)
{
    if (pen->length < pen->room)
        pen->text[pen->length] = byte;
    pen->length++;
}

static void pen_text(struct pen *pen, const char *text, bool escape)
{
    for (; *text && pen->length <= STATREG_MAX_KEY; text++) {
        if (escape && (*text == '"' || *text == '\\' || *text == '\n'))
            pen_byte(pen, '\\');
        pen_byte(pen, (char)(escape && *text == '\n' ? 'n' : *text));
    }
}

static size_t write_key(const struct srg_spelling *spelling, char *text, size_t room)
{
    struct pen pen = {text, room, 0};
    pen_text(&pen, spelling->name, false);
    for (size_t i = 0; i < spelling->options.label_count; i++) {
        pen_byte(&pen, i ? ',' : '{');
        pen_text(&pen, spelling->labels[i].name, false);
        pen_text(&pen, "=\"", false);
        pen_text(&pen, spelling->labels[i].value, true);
        pen_byte(&pen, '"');
    }
    pen_byte(&pen, '}');
    pen_byte(&pen, '\0');
    return pen.length - 1;
}

static int too_long(void)
{
    return srg_fail(-ENAMETOOLONG, "the key with its labels is longer than 4096 bytes");
}

static int spell_labels(struct srg_spelling *spelling)
{
    spelling->text = spelling->short_text;
    spelling->length = write_key(spelling, spelling->short_text, sizeof spelling->short_text);
    if (spelling->length < sizeof spelling->short_text)
        return 0;
    if (spelling->length > STATREG_MAX_KEY)
        return too_long();
    if (!(spelling->text = spelling->long_text = malloc(spelling->length + 1)))
        return srg_no_memory();
    write_key(spelling, spelling->long_text, spelling->length + 1);
    return 0;
}

int srg_spell(struct srg_spelling *spelling, enum statreg_kind kind, const char *name,
              const struct statreg_options *options)
{
    int error = srg_check_text(name);
    if (error)
        return error;
    spelling->kind = kind;
    spelling->name = spelling->text = name;
    spelling->length = strlen(name);
    spelling->long_text = NULL;
    spelling->options = options ? *options : srg_no_options;
    spelling->options.labels = spelling->labels;
    spelling->options.label_count = 0;
    if (srg_kinds[kind].is_profile)
        spelling->options.unit = "ns";
    if (srg_kinds[kind].has_decimals && !spelling->options.decimals)
        spelling->options.decimals = SRG_DEFAULT_DECIMALS;
    if (!options)
        return 0;

    if (options->label_count > STATREG_MAX_LABELS)
        return srg_fail(-EINVAL, "a key has more than 32 labels");
    if (options->label_count && !options->labels)
        return srg_fail(-EFAULT, "the labels are NULL");
    for (size_t i = 0; i < options->label_count; i++)
        if ((error = insert_label(spelling, options->labels[i])))
            return error;
    if ((error = srg_options_check(kind, name, options)))
        return error;
    return spelling->options.label_count ? spell_labels(spelling) : 0;
}

void srg_spelling_free(struct srg_spelling *spelling)
{
    free(spelling->long_text);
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

int statreg_timer_key_append(char key[STATREG_MAX_KEY + 1], const char *name)
{
    int error = srg_check_text(name);
    if (error)
        return error;
    struct pen pen = {key, STATREG_MAX_KEY + 1, strlen(key)};
    size_t parent_length = pen.length;
    pen_byte(&pen, '/');
    for (; *name; name++)
        if (*name == '/' || *name == '%')
            pen_text(&pen, *name == '/' ? "%2F" : "%25", false);
        else
            pen_byte(&pen, *name);
    bool fits = pen.length <= STATREG_MAX_KEY;
    key[fits ? pen.length : parent_length] = '\0';
    return fits ? 0 : srg_fail(-ENAMETOOLONG, "the timer's key is longer than 4096 bytes");
}
