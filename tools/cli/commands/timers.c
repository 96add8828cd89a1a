#include "commands/timers.h"

#include <math.h>
#include <string.h>

#include <statreg/combine.h>

#include "common/message.h"

/* Turns the key of the node before, in the tree's order, into this one's. */
static bool step_to_node(char key[STATREG_MAX_KEY + 1], const struct statreg_tree_node *node)
{
    char *end = key + strlen("timer");
    for (size_t depth = 1; depth < node->depth && *end; depth++)
        end = strchrnul(end + 1, '/');
    *end = '\0';
    return node->depth == 0 || statreg_timer_key_append(key, node->name) == 0;
}

statreg_snapshot *self_times_new(const statreg_snapshot *run, enum statreg_view view)
{
    statreg_tree *tree = allocated(statreg_tree_new(run, view));
    statreg_builder *builder = allocated(statreg_builder_new());
    statreg_snapshot *times = allocated(statreg_snapshot_new());
    const struct statreg_tree_node *node;
    char key[STATREG_MAX_KEY + 1] = "timer";

    for (size_t i = 0; (node = statreg_tree_at(tree, i)); i++)
        if (step_to_node(key, node))
            statreg_builder_merge(builder, &(struct statreg_stat){.name = key,
                                                                  .kind = STATREG_REAL_GAUGE,
                                                                  .real = node->self});
    expect_success(statreg_builder_finish(builder, times));
    statreg_builder_free(builder);
    statreg_tree_free(tree);
    return times;
}

static struct statreg_stat timer_of_node(const char *key, const struct statreg_tree_node *node)
{
    __int128_t sum = (__int128_t)fmin(node->total, 0x1p126);
    return (struct statreg_stat){.name = key,
                                 .kind = STATREG_TIMER,
                                 .count = node->count,
                                 .sum = {(uint64_t)sum, (int64_t)(sum >> 64)},
                                 .min = node->min,
                                 .max = node->max,
                                 .parallel = node->parallel,
                                 .unknown = node->unknown};
}

bool group_timers_by_name(statreg_snapshot *run)
{
    statreg_tree *tree = allocated(statreg_tree_new(run, STATREG_BY_NAME));
    statreg_builder *builder = allocated(statreg_builder_new());
    const struct statreg_tree_node *node;
    struct statreg_stat stat;
    char key[STATREG_MAX_KEY + 1] = "timer";
    bool fits = true;

    for (size_t i = 0; fits && statreg_snapshot_at(run, i, &stat) == 0; i++)
        if (stat.kind != STATREG_TIMER || strcmp(stat.key, key) == 0)
            fits = statreg_builder_add(builder, &stat) == 0;
    for (size_t i = 1; fits && (node = statreg_tree_at(tree, i)); i++) {
        stat = timer_of_node(key, node);
        fits = step_to_node(key, node) && statreg_builder_add(builder, &stat) == 0;
    }
    if (fits)
        expect_success(statreg_builder_finish(builder, run));
    else
        complain("cannot list the timers by name: %s", statreg_last_error());
    statreg_builder_free(builder);
    statreg_tree_free(tree);
    return fits;
}
