/* The timer tree in the shape of Unity ML-Agents' timers.json. */
#include <sys/param.h>

#include "base/error.h"
#include "export/text.h"
#include "export/tree.h"
#include "export/value.h"
#include "export/writers.h"

#define METADATA "metadata/"
#define VERSION_NAME "timer_format_version"

enum role {
    UNUSED,
    GAUGE,
    STRING,
};

/*
 * `previous` is the name of the last STRING. An object holds a name once, so further strings of one
 * name, which a merge can bring, stay gauges.
 */
static enum role role_of(const struct statreg_stat *stat, const char **previous)
{
    const struct statreg_options *options = stat->options;

    if (stat->kind != STATREG_GAUGE)
        return srg_kinds[stat->kind].is_gauge ? GAUGE : UNUSED;
    if (strncmp(stat->name, METADATA, strlen(METADATA)) != 0 || options->label_count != 1 ||
        strcmp(options->labels[0].name, "value") != 0)
        return GAUGE;
    if (stat->value == 0)
        return UNUSED;
    if (strcmp(stat->name, *previous) == 0 || strcmp(stat->name, METADATA VERSION_NAME) == 0)
        return GAUGE;
    *previous = stat->name;
    return STRING;
}

static void put_level(struct srg_output *out, const char *opening, const struct statreg_stat *stat,
                      enum statreg_figure figure)
{
    struct srg_value value = srg_value_of(stat, stat->count ? figure : STATREG_FIGURE_VALUE);

    srg_put(out, opening);
    if (isfinite(value.real))
        srg_put_value(out, value);
    else
        srg_put(out, "null");
}

static void put_gauge(struct srg_output *out, const struct statreg_stat *stat)
{
    srg_put_json_string(out, stat->key);
    put_level(out, ":{\"value\":", stat, STATREG_FIGURE_VALUE);
    put_level(out, ",\"min\":", stat, STATREG_FIGURE_MIN);
    put_level(out, ",\"max\":", stat, STATREG_FIGURE_MAX);
    srg_put(out, ",\"count\":");
    srg_put_uint(out, stat->count);
    srg_put_char(out, '}');
}

static void put_role_members(struct srg_output *out, const statreg_snapshot *snapshot,
                             enum role role, const char *separator)
{
    size_t count = statreg_snapshot_count(snapshot);
    const char *previous = "";
    struct statreg_stat stat;

    for (size_t i = 0; i < count && statreg_snapshot_at(snapshot, i, &stat) == 0; i++) {
        if (role_of(&stat, &previous) != role)
            continue;
        srg_put(out, separator);
        separator = ",";
        if (role == GAUGE) {
            put_gauge(out, &stat);
        } else {
            srg_put_json_string(out, stat.name + strlen(METADATA));
            srg_put_char(out, ':');
            srg_put_json_string(out, stat.options->labels[0].value);
        }
    }
}

/* As ML-Agents has it: whole seconds, in a string. The snapshot's own string of that name wins. */
static void put_wall_time(struct srg_output *out, const statreg_snapshot *snapshot,
                          const char *name, int64_t ns)
{
    size_t count = statreg_snapshot_count(snapshot);
    const char *previous = "";
    struct statreg_stat stat;

    for (size_t i = 0; i < count && statreg_snapshot_at(snapshot, i, &stat) == 0; i++)
        if (role_of(&stat, &previous) == STRING && strcmp(stat.name + strlen(METADATA), name) == 0)
            return;
    srg_put_char(out, ',');
    srg_put_json_string(out, name);
    srg_put(out, ":\"");
    srg_put_uint(out, (uint64_t)ns / 1000000000);
    srg_put_char(out, '"');
}

/* The root is shorter than the interval after a reset of the profile, and longer after a merge. */
static void put_wall_times(struct srg_output *out, const statreg_snapshot *snapshot,
                           const statreg_tree *tree)
{
    const struct statreg_snapshot_info *info = statreg_snapshot_get_info(snapshot);
    __int128_t length = info->interval_ns;

    if (info->time_ns <= 0)
        return;
    if (tree->count && tree->nodes[0].stat != SIZE_MAX)
        length = MIN(length, tree->nodes[0].total);
    put_wall_time(out, snapshot, "start_time_seconds", (int64_t)MAX(info->time_ns - length, 0));
    put_wall_time(out, snapshot, "end_time_seconds", info->time_ns);
}

static void put_figures(struct srg_output *out, const struct statreg_tree_node *node)
{
    srg_put(out, "\"total\":");
    srg_put_double(out, node->total / 1e9);
    srg_put(out, ",\"count\":");
    srg_put_uint(out, node->depth ? node->count : 1);
    srg_put(out, ",\"self\":");
    srg_put_double(out, node->self / 1e9);
    if (node->parallel)
        srg_put(out, ",\"is_parallel\":true");
}

/* Closes the open node, whose depth is `from`, and its ancestors down to depth `to`. */
static void close_nodes(struct srg_output *out, size_t from, size_t to)
{
    srg_put_char(out, '}');
    for (; from > to; from--)
        srg_put(out, "}}");
}

int srg_write_timers_json(struct srg_output *out, const statreg_snapshot *snapshot)
{
    double interval = (double)statreg_snapshot_get_info(snapshot)->interval_ns;
    const struct statreg_tree_node bare_root = {.total = interval, .self = interval}, *node;
    size_t depth = 0;
    statreg_tree tree;

    if (!srg_tree_fill(&tree, snapshot, STATREG_BY_PATH))
        return srg_no_memory();
    srg_put(out, "{\"name\":\"" SRG_ROOT_NAME "\",\"gauges\":{");
    put_role_members(out, snapshot, GAUGE, "");
    srg_put(out, "},\"metadata\":{\"" VERSION_NAME "\":\"0.1.0\"");
    put_role_members(out, snapshot, STRING, ",");
    put_wall_times(out, snapshot, &tree);
    srg_put(out, "},");
    put_figures(out, tree.count ? statreg_tree_at(&tree, 0) : &bare_root);
    for (size_t i = 1; (node = statreg_tree_at(&tree, i)); i++) {
        if (node->depth <= depth)
            close_nodes(out, depth, node->depth);
        srg_put(out, node->depth > depth ? ",\"children\":{" : ",");
        srg_put_json_string(out, node->name);
        srg_put(out, ":{");
        put_figures(out, node);
        depth = node->depth;
    }
    close_nodes(out, depth, 0);
    srg_put_char(out, '\n');
    srg_tree_clear(&tree);
    return 0;
}
