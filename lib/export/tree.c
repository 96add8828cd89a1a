/*
 * Keys are not in tree order: timer/a-b sorts between timer/a and timer/a/c. With a NUL in place of
 * each slash they are, and each name is then a string. Nothing recurses, as paths may be deep.
 */
#include "export/tree.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/array.h"
#include "base/error.h"
#include "base/wide.h"
#include "snapshot/key.h"

#define LONGEST_TIME ((__int128_t)(~(__uint128_t)0 >> 1))

struct tree_path {
    const char *names;
    size_t size, stat;
};

struct tree_range {
    size_t first, end;
};

/* The index of the first key that is not below `bound`. */
static size_t first_key_from(const statreg_snapshot *snapshot, const char *bound)
{
    size_t low = 0, high = statreg_snapshot_count(snapshot);
    struct statreg_stat stat;

    while (low < high) {
        size_t middle = low + (high - low) / 2;
        statreg_snapshot_at(snapshot, middle, &stat);
        if (strcmp(stat.key, bound) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Holds every timer, and perhaps other stats. '0' is the byte after '/'. */
static struct tree_range timer_range(const statreg_snapshot *snapshot)
{
    return (struct tree_range){first_key_from(snapshot, SRG_TIMER_ROOT),
                               first_key_from(snapshot, SRG_TIMER_ROOT "0")};
}

/* Holds every CPU time. '|' is the byte after '{'. */
static struct tree_range cpu_range(const statreg_snapshot *snapshot)
{
    return (struct tree_range){first_key_from(snapshot, SRG_SCOPE_CPU "{"),
                               first_key_from(snapshot, SRG_SCOPE_CPU "|")};
}

/* What follows the root in the key of the stat's timer, or NULL if it adds nothing to the tree. */
static const char *path_in_stat(const struct statreg_stat *stat)
{
    if (stat->kind == STATREG_TIMER)
        return stat->count || srg_from_int128(stat->sum) || stat->parallel
                   ? stat->key + strlen(SRG_TIMER_ROOT)
                   : NULL;
    if (!stat->count || !srg_is_scope_cpu(stat->kind, stat->key))
        return NULL;
    for (size_t i = 0; i < stat->options->label_count; i++) {
        const struct statreg_label *label = &stat->options->labels[i];
        if (strcmp(label->name, SRG_SCOPE_CPU_LABEL) == 0 && label->value[0] == '/' &&
            !strstr(label->value, "//") && strrchr(label->value, '/')[1])
            return label->value;
    }
    return NULL;
}

static char *decode_path(char *to, const char *from)
{
    if (!*from++)
        return to;
    for (; *from; from++) {
        if (from[0] == '%' && from[1] == '2' && (from[2] == 'F' || from[2] == '5')) {
            from += 2;
            *to++ = *from == 'F' ? '/' : '%';
        } else {
            *to++ = (char)(*from == '/' ? '\0' : *from);
        }
    }
    *to = '\0';
    return to + 1;
}

static int compare_paths(const void *left, const void *right)
{
    const struct tree_path *a = left, *b = right;
    int order = memcmp(a->names, b->names, MIN(a->size, b->size));
    return order ? order : (a->size > b->size) - (a->size < b->size);
}

static void add_time(__int128_t *total, __int128_t time)
{
    *total = time > LONGEST_TIME - *total ? LONGEST_TIME : *total + time;
}

static void add_count(uint64_t *count, uint64_t more)
{
    if (__builtin_add_overflow(*count, more, count))
        *count = UINT64_MAX;
}

static void add_calls(struct statreg_tree_node *node, const struct statreg_tree_node *more)
{
    node->parallel |= more->parallel;
    if (more->count == 0)
        return;
    if (!node->count || more->min < node->min || (more->min == node->min && node->unknown.min)) {
        node->min = more->min;
        node->unknown.min = more->unknown.min;
    }
    if (!node->count || more->max > node->max || (more->max == node->max && node->unknown.max)) {
        node->max = more->max;
        node->unknown.max = more->unknown.max;
    }
    add_count(&node->count, more->count);
}

/* Two keys can meet in a node, as a file may spell a percent sign with or without its escape. */
static void add_stat_to_node(struct srg_tree_node *node, const statreg_snapshot *snapshot,
                             size_t index)
{
    struct statreg_stat stat;

    statreg_snapshot_at(snapshot, index, &stat);
    if (stat.kind != STATREG_TIMER) {
        add_time(&node->cpu, MAX(srg_from_int128(stat.sum), 0));
        add_count(&node->shown.cpu_count, stat.count);
        return;
    }
    node->stat = index;
    add_time(&node->total, MAX(srg_from_int128(stat.sum), 0));
    add_calls(&node->shown, &(struct statreg_tree_node){.count = stat.count,
                                                        .min = stat.min,
                                                        .max = stat.max,
                                                        .parallel = stat.parallel,
                                                        .unknown = stat.unknown});
}

static bool add_tree_node(statreg_tree *tree, size_t parent, const char *name)
{
    if (!srg_grow(&tree->nodes, &tree->room, tree->count + 1, sizeof *tree->nodes))
        return false;
    tree->nodes[tree->count] = (struct srg_tree_node){
        .shown = {.name = name, .depth = tree->count ? tree->nodes[parent].shown.depth + 1 : 0},
        .parent = parent,
        .end = tree->count + 1,
        .stat = SIZE_MAX,
    };
    tree->count++;
    return true;
}

/* Leaves the path's node last in the tree, where that of `previous` was. */
static bool add_path(statreg_tree *tree, const struct tree_path *previous,
                     const struct tree_path *path)
{
    size_t shared_size = 0, shared_depth = 0, parent = tree->count - 1;

    for (size_t i = 0; i < MIN(previous->size, path->size) && previous->names[i] == path->names[i];
         i++) {
        if (!path->names[i]) {
            shared_size = i + 1;
            shared_depth++;
        }
    }
    while (tree->nodes[parent].shown.depth > shared_depth)
        parent = tree->nodes[parent].parent;
    for (size_t at = shared_size; at < path->size; at += strlen(path->names + at) + 1) {
        if (!add_tree_node(tree, parent, path->names + at))
            return false;
        parent = tree->count - 1;
    }
    return true;
}

/* Children follow their parent, whose `self` gathers their totals until its own turn. */
static void derive_selves(statreg_tree *tree)
{
    for (size_t i = tree->count; i-- > 0;) {
        struct srg_tree_node *node = &tree->nodes[i], *parent = &tree->nodes[node->parent];
        if (node->stat == SIZE_MAX)
            node->total = node->self;
        node->self = MAX(node->total - node->self, 0);
        if (i > 0) {
            add_time(&parent->self, node->total);
            parent->end = MAX(parent->end, node->end);
        }
    }
}

static bool link_paths(statreg_tree *tree, const statreg_snapshot *snapshot,
                       struct tree_path *paths, size_t count)
{
    const struct tree_path root = {"", 0, SIZE_MAX};

    qsort(paths, count, sizeof *paths, compare_paths);
    if (!add_tree_node(tree, 0, SRG_ROOT_NAME))
        return false;
    for (size_t i = 0; i < count; i++) {
        if (!add_path(tree, i ? &paths[i - 1] : &root, &paths[i]))
            return false;
        add_stat_to_node(&tree->nodes[tree->count - 1], snapshot, paths[i].stat);
    }
    derive_selves(tree);
    return true;
}

/* Their names go to `*text`, which moves on. Returns how many there are. */
static size_t list_paths(const statreg_snapshot *snapshot, struct tree_range range,
                         struct tree_path *paths, char **text)
{
    size_t count = 0;
    struct statreg_stat stat;

    for (size_t i = range.first; i < range.end; i++) {
        statreg_snapshot_at(snapshot, i, &stat);
        const char *path = path_in_stat(&stat), *names = *text;
        if (path) {
            *text = decode_path(*text, path);
            paths[count++] = (struct tree_path){names, (size_t)(*text - names), i};
        }
    }
    return count;
}

static bool fill_by_path(statreg_tree *tree, const statreg_snapshot *snapshot)
{
    const struct tree_range timers = timer_range(snapshot), cpu = cpu_range(snapshot);
    size_t text_size = 0, count = 0;
    struct statreg_stat stat;

    for (size_t i = timers.first; i < timers.end; i++)
        if (statreg_snapshot_at(snapshot, i, &stat) == 0 && stat.kind == STATREG_TIMER)
            text_size += strlen(stat.key);
    if (text_size == 0)
        return true;
    for (size_t i = cpu.first; i < cpu.end && statreg_snapshot_at(snapshot, i, &stat) == 0; i++)
        text_size += strlen(stat.key);

    struct tree_path *paths =
        calloc(timers.end - timers.first + cpu.end - cpu.first, sizeof *paths);
    tree->text = malloc(text_size);
    if (paths && tree->text) {
        char *to = tree->text;
        count = list_paths(snapshot, timers, paths, &to);
        count += list_paths(snapshot, cpu, paths + count, &to);
    }
    bool filled = paths && tree->text && link_paths(tree, snapshot, paths, count);
    free(paths);
    return filled;
}

/* Nodes of one name stay in the order of the walk. */
static int compare_names(const void *left, const void *right)
{
    const struct srg_tree_node *a = left, *b = right;
    int order = strcmp(a->shown.name, b->shown.name);
    return order ? order : (a->parent > b->parent) - (a->parent < b->parent);
}

static int compare_selves(const void *left, const void *right)
{
    const struct srg_tree_node *a = left, *b = right;
    return a->self != b->self ? (a->self < b->self ? 1 : -1) : compare_names(a, b);
}

static void merge_by_name(statreg_tree *tree)
{
    struct srg_tree_node *nodes = tree->nodes;
    size_t count = 1, cpu_end = 0;

    /* The links are of no more use, so `parent` remembers each node's place in the walk. */
    for (size_t i = 1; i < tree->count; i++)
        nodes[i].parent = i;
    qsort(nodes + 1, tree->count - 1, sizeof *nodes, compare_names);
    for (size_t i = 1; i < tree->count; i++) {
        struct srg_tree_node *merged = &nodes[count - 1];
        if (count == 1 || strcmp(merged->shown.name, nodes[i].shown.name) != 0) {
            nodes[count] = nodes[i];
            nodes[count++].shown.depth = 1;
            cpu_end = nodes[i].shown.cpu_count ? nodes[i].end : 0;
            continue;
        }
        add_calls(&merged->shown, &nodes[i].shown);
        add_time(&merged->self, nodes[i].self);
        add_count(&merged->shown.cpu_count, nodes[i].shown.cpu_count);
        if (nodes[i].shown.cpu_count && nodes[i].parent >= cpu_end) {
            add_time(&merged->cpu, nodes[i].cpu);
            cpu_end = nodes[i].end;
        }
        if (nodes[i].parent >= merged->end) {
            add_time(&merged->total, nodes[i].total);
            merged->end = nodes[i].end;
        }
    }
    tree->count = count;
    qsort(nodes + 1, count - 1, sizeof *nodes, compare_selves);
}

void srg_tree_clear(statreg_tree *tree)
{
    free(tree->nodes);
    free(tree->text);
    *tree = (statreg_tree){0};
}

bool srg_tree_fill(statreg_tree *tree, const statreg_snapshot *snapshot, enum statreg_view view)
{
    *tree = (statreg_tree){0};
    if (!fill_by_path(tree, snapshot)) {
        srg_tree_clear(tree);
        return false;
    }
    if (view == STATREG_BY_NAME && tree->count > 1)
        merge_by_name(tree);
    for (size_t i = 0; i < tree->count; i++) {
        tree->nodes[i].shown.total = (double)tree->nodes[i].total;
        tree->nodes[i].shown.self = (double)tree->nodes[i].self;
        tree->nodes[i].shown.cpu = (double)tree->nodes[i].cpu;
    }
    return true;
}

statreg_tree *statreg_tree_new(const statreg_snapshot *snapshot, enum statreg_view view)
{
    if (!snapshot || (view != STATREG_BY_PATH && view != STATREG_BY_NAME)) {
        srg_fail(snapshot ? -EINVAL : -EFAULT,
                 snapshot ? "the view is unknown" : "the snapshot is NULL");
        return NULL;
    }
    statreg_tree *tree = malloc(sizeof *tree);
    if (tree && srg_tree_fill(tree, snapshot, view))
        return tree;
    free(tree);
    srg_no_memory();
    return NULL;
}

void statreg_tree_free(statreg_tree *tree)
{
    if (tree)
        srg_tree_clear(tree);
    free(tree);
}

const struct statreg_tree_node *statreg_tree_at(const statreg_tree *tree, size_t index)
{
    return tree && index < tree->count ? &tree->nodes[index].shown : NULL;
}

bool srg_selves_find(struct srg_selves *selves, const statreg_snapshot *snapshot)
{
    statreg_tree tree;

    *selves = (struct srg_selves){0};
    if (!srg_tree_fill(&tree, snapshot, STATREG_BY_PATH))
        return false;
    struct tree_range range = timer_range(snapshot);
    if (tree.count > 0 && range.first < range.end) {
        *selves = (struct srg_selves){calloc(range.end - range.first, sizeof *selves->times),
                                      range.first, range.end};
    }
    for (size_t i = 0; selves->times && i < tree.count; i++)
        if (tree.nodes[i].stat != SIZE_MAX)
            selves->times[tree.nodes[i].stat - selves->first] = tree.nodes[i].self;
    bool found = selves->times || tree.count == 0;
    srg_tree_clear(&tree);
    return found;
}

__int128_t srg_self_of(const struct srg_selves *selves, size_t stat)
{
    bool known = stat >= selves->first && stat < selves->end;
    return known ? selves->times[stat - selves->first] : 0;
}
