#include "top/listing.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/message.h"
#include "common/order.h"

static const enum statreg_figure column_figures[COLUMNS] = {
    [VALUE] = STATREG_FIGURE_VALUE, [COUNT] = STATREG_FIGURE_COUNT, [MEAN] = STATREG_FIGURE_MEAN,
    [P50] = STATREG_FIGURE_P50,     [P90] = STATREG_FIGURE_P90,     [P99] = STATREG_FIGURE_P99,
    [MAX] = STATREG_FIGURE_MAX,
};

const statreg_tree *tree_of(const struct frame *frame, enum view view)
{
    return view == TIMER_TREE ? frame->by_path : view == TIMER_NAMES ? frame->by_name : NULL;
}

long double row_figure(const struct row *row, const struct statreg_stat *stat, enum column column)
{
    if (column == RATE)
        return row->rate;
    if (row->ratio)
        return column == VALUE ? row->ratio->value : NAN;
    if (row->detail != WHOLE_STAT)
        return column == VALUE ? (long double)(int64_t)statreg_stat_bin(stat, row->detail) : NAN;
    return listed_figure(stat, column_figures[column]);
}

long double node_figure(const struct statreg_tree_node *node, enum column column)
{
    switch (column) {
    case TOTAL:
    case TOTAL_PERCENT:
        return node->total;
    case SELF:
    case SELF_PERCENT:
        return node->self;
    case COUNT:
        return node->count;
    case MAX:
        return node->count && !node->unknown.max ? (long double)node->max : NAN;
    default:
        return NAN;
    }
}

struct ranking {
    const statreg_tree *tree;
    const size_t *parents;
    struct sort sort;
};

static long double rate_of(const void *context, size_t stat)
{
    const struct frame *frame = context;
    return frame->rows[frame->first_rows[stat]].rate;
}

struct ratio_ranking {
    const struct row *rows;
    struct sort sort;
};

static int by_ratio(const void *left, const void *right, void *context)
{
    const struct ratio_ranking *ranking = context;
    const struct row *a = &ranking->rows[*(const size_t *)left];
    const struct row *b = &ranking->rows[*(const size_t *)right];
    struct sort sort = ranking->sort;
    int order = compare_figures(row_figure(a, NULL, sort.column), row_figure(b, NULL, sort.column),
                                sort.reverse);
    if (order)
        return order;
    return sort.column == NAME && sort.reverse ? strcmp(b->ratio->key, a->ratio->key)
                                               : strcmp(a->ratio->key, b->ratio->key);
}

/* Ratios come before the stats, whose totals would outrank them in any common order. */
static void list_ratios(struct listing *listing, const struct frame *frame, struct sort sort,
                        const struct filter *filter)
{
    size_t first = frame->first_rows[statreg_snapshot_count(frame->stats)];
    for (size_t row = first; row < frame->row_count; row++)
        if (statreg_key_matches(frame->rows[row].ratio->key, filter->patterns, filter->count))
            listing->lines[listing->count++] = row;
    qsort_r(listing->lines, listing->count, sizeof *listing->lines, by_ratio,
            &(struct ratio_ranking){frame->rows, sort});
}

static void list_stats(struct listing *listing, const struct frame *frame, struct sort sort,
                       const struct filter *filter)
{
    const struct order order = {.by_figure = sort.column != NAME,
                                .figure = column_figures[sort.column],
                                .rank = sort.column == RATE ? rate_of : NULL,
                                .context = frame,
                                .reverse = sort.reverse};
    size_t count, *stats = order_stats(frame->stats, filter, &order, &count);

    const size_t *first = frame->first_rows;
    listing->lines = allocated(calloc(frame->row_count + 1, sizeof *listing->lines));
    list_ratios(listing, frame, sort, filter);
    for (size_t i = 0; i < count; i++)
        for (size_t row = first[stats[i]]; row < first[stats[i] + 1]; row++)
            listing->lines[listing->count++] = row;
    free(stats);
}

/* Siblings come together, in the order of the sort. */
static int by_parent(const void *left, const void *right, void *context)
{
    const struct ranking *ranking = context;
    size_t a = *(const size_t *)left, b = *(const size_t *)right;
    if (ranking->parents[a] != ranking->parents[b])
        return ranking->parents[a] < ranking->parents[b] ? -1 : 1;

    const struct statreg_tree_node *x = statreg_tree_at(ranking->tree, a);
    const struct statreg_tree_node *y = statreg_tree_at(ranking->tree, b);
    struct sort sort = ranking->sort;
    int order =
        compare_figures(node_figure(x, sort.column), node_figure(y, sort.column), sort.reverse);
    if (order)
        return order;
    return sort.column == NAME && sort.reverse ? strcmp(y->name, x->name)
                                               : strcmp(x->name, y->name);
}

/* In depth-first order, a node's parent is on the path to the node before it. */
static size_t *find_parents(const statreg_tree *tree, size_t count)
{
    size_t *parents = allocated(calloc(count + 1, sizeof *parents));
    for (size_t i = 1; i < count; i++) {
        size_t parent = i - 1;
        while (parent && statreg_tree_at(tree, parent)->depth >= statreg_tree_at(tree, i)->depth)
            parent = parents[parent];
        parents[i] = parent;
    }
    return parents;
}

/* The nodes that pass are shown with their ancestors. */
static void list_nodes(struct listing *listing, const statreg_tree *tree, struct sort sort,
                       const struct filter *filter)
{
    size_t count = 0, chosen = 0;
    while (statreg_tree_at(tree, count))
        count++;
    size_t *parents = find_parents(tree, count);
    size_t *nodes = allocated(calloc(count + 1, sizeof *nodes));
    /* 0, the root, stands for none. */
    struct links {
        size_t child, sibling;
        bool shown;
    } *links = allocated(calloc(count + 1, sizeof *links));

    for (size_t i = count; i-- > 0;) {
        links[i].shown |=
            statreg_key_matches(statreg_tree_at(tree, i)->name, filter->patterns, filter->count);
        links[parents[i]].shown |= links[i].shown;
        if (i && links[i].shown)
            nodes[chosen++] = i;
    }
    qsort_r(nodes, chosen, sizeof *nodes, by_parent, &(struct ranking){tree, parents, sort});
    while (chosen-- > 0) {
        size_t node = nodes[chosen];
        links[node].sibling = links[parents[node]].child;
        links[parents[node]].child = node;
    }

    listing->lines = nodes;
    for (size_t node = 0; links[0].shown && (node || !listing->count);) {
        listing->lines[listing->count++] = node;
        size_t next = links[node].child;
        for (; !next && node; node = parents[node])
            next = links[node].sibling;
        node = next;
    }
    free(links);
    free(parents);
}

void list_lines(struct listing *listing, const struct frame *frame, enum view view,
                struct sort sort, const char *search)
{
    bool avoid = search[0] == '!';
    char *pattern = text_of("%s*%s*", avoid ? "!" : "", search + avoid);
    const struct filter filter = {(const char *[]){pattern}, search[avoid] ? 1 : 0};

    free(listing->lines);
    *listing = (struct listing){0};
    if (frame && view == STATS)
        list_stats(listing, frame, sort, &filter);
    else if (frame)
        list_nodes(listing, tree_of(frame, view), sort, &filter);
    free(pattern);
}
