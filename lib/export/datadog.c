#include "export/datadog.h"

#include <statreg/options.h>
#include <string.h>

#include "base/hash.h"
#include "export/text.h"

enum {
    TAG_MAX = 200
};

/* Both start at their first letter, hold no run of underscores, and do not end in one. */
static size_t store(char *text, size_t size, bool is_tag)
{
    size_t kept = 0;

    for (size_t i = 0; i < size && !(is_tag && kept == TAG_MAX); i++) {
        char byte = text[i];
        if (kept == 0
                ? !srg_is_letter(byte)
                : byte == '_' && (text[kept - 1] == '_' || (!is_tag && text[kept - 1] == '.')))
            continue;
        if (!is_tag && byte == '.' && text[kept - 1] == '_')
            kept--;
        text[kept++] = (char)(is_tag && srg_is_letter(byte) ? byte | 0x20 : byte);
    }
    return kept - (kept > 0 && text[kept - 1] == '_');
}

size_t srg_datadog_store_name(char *name, size_t size)
{
    return store(name, size, false);
}

uint64_t srg_datadog_tags_identity(char *tags)
{
    uint64_t seen[STATREG_MAX_LABELS + 1], sum = 0; /* the labels, and a detail */
    size_t count = 0;

    for (char *tag; (tag = strsep(&tags, ","));) {
        size_t size = store(tag, strlen(tag), true), same = 0;
        seen[count] = srg_hash(tag, size);
        while (seen[same] != seen[count])
            same++;
        /* Doubled, so that a tag and a name of the same text count differently. */
        if (size > 0 && same == count)
            sum += 2 * seen[count++];
    }
    return sum;
}
