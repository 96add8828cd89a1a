/* Folded stacks, for flame graphs. The format has no escapes; docs/timer-formats.md lists ours. */
#include "base/error.h"
#include "base/wide.h"
#include "export/text.h"
#include "export/tree.h"
#include "export/writers.h"

/* Of Unicode's spaces, those that are not escaped as control characters. */
static bool ends_in_space(const char *name, size_t length)
{
    static const char wide[] = u8"\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008"
                               u8"\u2009\u200a\u202f\u205f\u3000";
    const char *end = name + length;

    return (length >= 1 && end[-1] == ' ') ||
           (length >= 2 && memcmp(end - 2, u8"\u00a0", 2) == 0) ||
           (length >= 3 && memmem(wide, sizeof wide, end - 3, 3) && (end[-3] & 0xf0) == 0xe0);
}

static void put_frame(struct srg_output *out, const char *name)
{
    char frame[STATREG_MAX_KEY + sizeof "#"], *rest = frame;
    size_t stem = strlen(name);

    /* Readers take a last word that is a number for a second weight. */
    while (stem > 0 && strchr("0123456789.", name[stem - 1]))
        stem--;
    bool ends_in_number = name[stem] >= '0' && name[stem] <= '9' && ends_in_space(name, stem);
    stpcpy(stpcpy(mempcpy(frame, name, stem), ends_in_number ? "#" : ""), name + stem);

    srg_put_char(out, ';');
    while (rest) {
        srg_put_terminal_text(out, strsep(&rest, ";"));
        if (rest)
            srg_put(out, "\\u003b");
    }
}

static void put_stack(struct srg_output *out, const struct srg_tree_node *node)
{
    const char *name = node->path;

    srg_put(out, SRG_ROOT_NAME);
    for (size_t i = 0; i < node->shown.depth; i++, name += strlen(name) + 1)
        put_frame(out, name);
    srg_put_char(out, ' ');
    out->next =
        srg_format_int128(srg_output_reserve(out, SRG_NUMBER_MAX), srg_to_int128(node->self));
    srg_put_char(out, '\n');
}

int srg_write_folded(struct srg_output *out, const statreg_snapshot *snapshot)
{
    statreg_tree tree;

    if (!srg_tree_fill(&tree, snapshot, STATREG_BY_PATH))
        return srg_no_memory();
    for (size_t i = 0; i < tree.count && !out->error; i++)
        if (tree.nodes[i].self > 0)
            put_stack(out, &tree.nodes[i]);
    srg_tree_clear(&tree);
    return 0;
}
