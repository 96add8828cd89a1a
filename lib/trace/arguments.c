#include "trace/arguments.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "base/reserved.h"
#include "export/text.h"
#include "registry/registry.h"
#include "trace/recorder.h"

static bool make_room_for_argument(struct srg_entries *entries, const char *name)
{
    size_t kept = 1, others = 0;
    for (size_t i = 1; i < entries->count; i++) {
        if (entries->items[i].name != name) {
            others += entries->items[i].thread != SRG_MORE_TEXT;
            entries->items[kept++] = entries->items[i];
        }
    }
    entries->count = kept;
    if (others == STATREG_MAX_ARGUMENTS)
        srg_drop(statreg_global(), SRG_DROP_EVENT, 1);
    return others < STATREG_MAX_ARGUMENTS;
}

static struct statreg_event *append_argument(struct srg_entries *entries, const char *name,
                                             enum srg_argument_form form)
{
    struct statreg_event *entry = &entries->items[entries->count++];
    *entry = (struct statreg_event){.type = SRG_ARGUMENT, .thread = form, .name = name};
    return entry;
}

static void append_argument_text(struct srg_entries *entries, const char *name, const char *text)
{
    size_t size = strnlen(text, STATREG_MAX_ARGUMENT_TEXT), at = 0;
    /* A character has at most three bytes after its first. */
    for (int back = 0; back < 3 && (text[size] & 0xc0) == 0x80; back++)
        size--;
    do {
        char *entry =
            (char *)append_argument(entries, name, at ? SRG_MORE_TEXT : SRG_TEXT_ARGUMENT);
        memcpy(entry + offsetof(struct statreg_event, time_ns), text + at,
               MIN(size - at, SRG_TEXT_PER_ENTRY));
    } while ((at += SRG_TEXT_PER_ENTRY) < size);
}

void srg_add_arguments(struct srg_entries *entries, const struct statreg_argument *arguments,
                       size_t count)
{
    for (size_t i = 0; arguments && i < count; i++) {
        if (SRG_HAS_RESERVED(&arguments[i])) {
            srg_drop(statreg_global(), SRG_DROP_EVENT, 1);
            continue;
        }
        const char *name = srg_event_name(arguments[i].name);
        if (!name || !make_room_for_argument(entries, name))
            continue;
        if (arguments[i].text)
            append_argument_text(entries, name, arguments[i].text);
        else if (fpclassify(arguments[i].real) != FP_ZERO)
            append_argument(entries, name, SRG_REAL_ARGUMENT)->value = arguments[i].real;
        else
            append_argument(entries, name, SRG_INTEGER_ARGUMENT)->id =
                (uint64_t)arguments[i].integer;
    }
}

/* A path may be longer than a text, and a program has few. */
void srg_add_source(struct srg_entries *entries, const char *file, int line)
{
    const char *name = srg_event_name("file");
    if (name && (file = srg_event_name(file)) && make_room_for_argument(entries, name))
        append_argument(entries, name, SRG_NAME_ARGUMENT)->track = file;
    srg_add_arguments(entries, &(struct statreg_argument){.name = "line", .integer = line}, 1);
}

/* Returns the entry after the text's last. */
static const struct statreg_event *put_argument_text(struct srg_output *out,
                                                     const struct statreg_event *entry,
                                                     const struct statreg_event *end)
{
    char text[STATREG_MAX_ARGUMENT_TEXT + 1] = "";
    size_t size = 0;
    do {
        memcpy(&text[size], (const char *)entry++ + offsetof(struct statreg_event, time_ns),
               SRG_TEXT_PER_ENTRY);
        size += SRG_TEXT_PER_ENTRY;
    } while (size < STATREG_MAX_ARGUMENT_TEXT && entry < end && entry->type == SRG_ARGUMENT &&
             entry->thread == SRG_MORE_TEXT);
    srg_put_json_string(out, text);
    return entry;
}

static const struct statreg_event *put_argument_value(struct srg_output *out,
                                                      const struct statreg_event *entry,
                                                      const struct statreg_event *end)
{
    if (entry->thread == SRG_INTEGER_ARGUMENT)
        srg_put_int(out, (int64_t)entry->id);
    else if (entry->thread == SRG_REAL_ARGUMENT && isfinite(entry->value))
        srg_put_double(out, entry->value);
    else if (entry->thread == SRG_REAL_ARGUMENT)
        srg_put_json_string(out, isnan(entry->value) ? "NaN" : entry->value > 0 ? "+Inf" : "-Inf");
    else if (entry->thread == SRG_NAME_ARGUMENT && entry->track)
        srg_put_json_string(out, entry->track);
    else
        return put_argument_text(out, entry, end);
    return entry + 1;
}

bool srg_put_arguments(struct srg_output *out, const struct statreg_event *entry,
                       const struct statreg_event *end)
{
    bool any = false;
    for (; entry < end && entry->type == SRG_ARGUMENT; any = true) {
        if (any)
            srg_put_char(out, ',');
        srg_put_json_string(out, entry->name);
        srg_put_char(out, ':');
        entry = put_argument_value(out, entry, end);
    }
    return any;
}
