/* Folded stacks, for flame graphs. The format has no escapes; docs/timer-formats.md lists ours. */
#include <stdlib.h>

#include "base/error.h"
#include "base/hash.h"
#include "export/text.h"
#include "export/tree.h"
#include "export/twins.h"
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

static void put_frame(struct srg_output *text, const char *name)
{
    size_t length = strlen(name), stem = length;

    /* Readers take a last word that is a number for a second weight. */
    while (stem > 0 && strchr("0123456789.", name[stem - 1]))
        stem--;
    srg_put_frame_text(text, name);
    if (name[stem] >= '0' && name[stem] <= '9' && ends_in_space(name, stem) && !text->error) {
        text->next -= length - stem;
        srg_put_char(text, '#');
        srg_put(text, name + stem);
    }
}

struct frame {
    size_t start, size; /* in the text of all frames */
    uint64_t identity;  /* of its text and its parent */
};

struct stacks {
    statreg_tree tree;
    struct frame *frames; /* of each node */
    size_t *path;         /* the nodes of one stack, by depth */
    struct srg_twins twins;
    struct srg_output text;
};

static bool spell_frames(struct stacks *stacks)
{
    const statreg_tree *tree = &stacks->tree;
    struct srg_output *text = &stacks->text;

    if (!(stacks->frames = calloc(tree->count, sizeof *stacks->frames)) ||
        !(stacks->path = calloc(tree->count, sizeof *stacks->path)))
        return false;
    for (size_t i = 0; i < tree->count; i++) {
        struct frame *frame = &stacks->frames[i];
        frame->start = srg_output_size(text);
        put_frame(text, tree->nodes[i].shown.name);
        if (text->error)
            return false;
        frame->size = srg_output_size(text) - frame->start;
        frame->identity = srg_hash(text->start + frame->start, frame->size) + tree->nodes[i].parent;
        srg_twins_add(&stacks->twins, frame->identity);
    }
    return srg_twins_find(&stacks->twins);
}

/* Readers add up equal stacks, so a name that was respelt as a sibling's is marked. */
static void put_stack(struct srg_output *out, const struct stacks *stacks,
                      const struct srg_tree_node *node)
{
    for (size_t depth = 0; depth <= node->shown.depth; depth++) {
        const struct frame *frame = &stacks->frames[stacks->path[depth]];
        const char *name = stacks->tree.nodes[stacks->path[depth]].shown.name;
        srg_put_bytes(out, stacks->text.start + frame->start, frame->size);
        if (srg_twins_count(&stacks->twins, frame->identity) && strlen(name) != frame->size)
            srg_put_twin_mark(out, "#", srg_hash(name, strlen(name)));
        srg_put_char(out, depth < node->shown.depth ? ';' : ' ');
    }
    srg_put_int128(out, node->self);
    srg_put_char(out, '\n');
}

int srg_write_folded(struct srg_output *out, const statreg_snapshot *snapshot)
{
    struct stacks stacks = {0};
    const statreg_tree *tree = &stacks.tree;

    srg_output_start(&stacks.text, NULL);
    bool ready = srg_tree_fill(&stacks.tree, snapshot, STATREG_BY_PATH) &&
                 (tree->count == 0 || spell_frames(&stacks));
    for (size_t i = 0; ready && i < tree->count && !out->error; i++) {
        stacks.path[tree->nodes[i].shown.depth] = i;
        if (tree->nodes[i].self > 0)
            put_stack(out, &stacks, &tree->nodes[i]);
    }
    srg_output_free(&stacks.text);
    free(stacks.twins.identities);
    free(stacks.path);
    free(stacks.frames);
    srg_tree_clear(&stacks.tree);
    return ready ? 0 : srg_no_memory();
}
