/*
 * Usage: PROGRAM [--probes] [PLUGIN...]
 *
 * The sides are those linked into the program and those in the plugins. With --probes it runs only
 * the case that a tracer watches.
 */
#include <dlfcn.h>

#include "cases.h"

enum {
    MOST_SIDES = 4
};

extern const struct side released_side __attribute__((weak)), current_side __attribute__((weak));

const struct side *one, *other;
static const struct side *sides[MOST_SIDES];
static size_t side_count;
static void *plugins[MOST_SIDES];
static size_t plugin_count;

const struct side *side_for(uint64_t turn)
{
    /* Runs of one side let it reach its fastest path. */
    uint64_t state = turn / 5;
    return next_random(&state) & 1 ? one : other;
}

void record_in_turn(const struct summed_stats *stats, struct sample sample, uint64_t turn)
{
    side_for(turn)->record(stats, sample, (enum way)(turn % WAYS));
}

void open_group(struct summed_stats *stats, const char *instance)
{
    assert_ok(one->open(stats, registry, instance));
    name_details(stats);
}

void pass_time(void *ns)
{
    fake_now_ns += (uint64_t) * (const int64_t *)ns;
}

int global_setup(void **state)
{
    (void)state;
    registry = statreg_global();
    snapshot = statreg_snapshot_new();
    return snapshot ? statreg_restart(registry) : -1;
}

static void require(bool condition, const char *complaint)
{
    if (condition)
        return;
    fprintf(stderr, "%s\n", complaint);
    exit(EXIT_FAILURE);
}

static void add_sides(const struct side *released, const struct side *current)
{
    require(side_count + 2 <= MOST_SIDES, "there are too many sides");
    require(!released || released->minor_version == 0, "the released side has the wrong headers");
    require(!current || current->minor_version > 0, "the current side has the wrong headers");
    if (released)
        sides[side_count++] = released;
    if (current)
        sides[side_count++] = current;
}

static void load_plugin(const char *path)
{
    void *plugin = dlopen(path, RTLD_NOW);
    require(plugin, dlerror());
    size_t before = side_count;
    add_sides(dlsym(plugin, "released_side"), dlsym(plugin, "current_side"));
    require(side_count > before, "a plugin has no side");
    plugins[plugin_count++] = plugin;
}

TEST(a_global_group_counts_in_constructors)
{
    assert_ok(statreg_publish(statreg_global(), snapshot, 0));
    assert_flat("module/loads", side_count);
    assert_flat("module/samples/count", 2 * side_count);
    assert_flat("module/samples/sum", 2 * side_count);
    assert_int_equal(stat_of("module/samples").min, -3);
}

TEST(figures_outlive_the_plugins_that_recorded_them)
{
    static struct expected expected[FIELDS];
    struct summed_stats stats;
    use_fake_clock();
    open_group(&stats, "last");
    for (size_t i = 0; i < side_count; i++) {
        sides[i]->record(&stats, sample_at(1, i), BY_EVENT);
        expect_in_all(expected, sample_at(1, i));
        sides[i]->in_literal_scopes(pass_time, &(int64_t){7});
    }
    for (size_t i = 0; i < plugin_count; i++)
        assert_ok(dlclose(plugins[i]));
    publish(0);
    assert_group("last", expected);
    assert_flat("timer/a/literal/a name of several words/sum", 7 * side_count);
    summed_stats_release(&stats);
}

int main(int argc, char **argv)
{
    bool probes = argc > 1 && strcmp(argv[1], "--probes") == 0;
    add_sides(&released_side, &current_side);
    for (int i = 1 + probes; i < argc; i++)
        load_plugin(argv[i]);
    require(side_count > 0, "there is no side");

    const struct CMUnitTest first[] = {WITH_FIXTURE(a_global_group_counts_in_constructors)};
    int failures = cmocka_run_group_tests(first, NULL, NULL);
    for (size_t i = 0; i < side_count; i++) {
        for (size_t j = 0; j < side_count; j++) {
            if (i == j && side_count > 1)
                continue;
            one = sides[i];
            other = sides[j];
            print_message("Sides %zu and %zu, of versions 1.%d and 1.%d\n", i, j,
                          one->minor_version, other->minor_version);
            failures += run_probe_cases();
            if (!probes)
                failures += run_stat_cases() + run_time_cases() + run_thread_cases();
        }
    }
    const struct CMUnitTest last[] = {WITH_GLOBAL(figures_outlive_the_plugins_that_recorded_them)};
    return failures || (!probes && cmocka_run_group_tests(last, NULL, NULL));
}
