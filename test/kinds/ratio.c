/* Declaring ratios, and what a snapshot makes of them. */
#include "support.h"

#define HIT_RATE "rate = hits / (hits + misses)"

STAT_GROUP(cache, STAT_EXPORTED(hits, .ratio = HIT_RATE), STAT_EXPORTED(misses),
           STAT_AVG_EXPORTED(fetched, .ratio = "cost = fetched / misses"));

static void assert_ratios(const char *expected)
{
    statreg_ratios *ratios = statreg_ratios_new(snapshot);
    const struct statreg_ratio *ratio;
    char text[512] = "", *end = text;
    for (size_t i = 0; (ratio = statreg_ratios_at(ratios, i)); i++) {
        end += sprintf(end, "%s%s ", i ? ", " : "", ratio->key);
        end += isnan(ratio->value) ? sprintf(end, "-") : sprintf(end, "%g", ratio->value);
    }
    statreg_ratios_free(ratios);
    assert_string_equal(text, expected);
}

static void keep(const char *pattern)
{
    publish(0);
    assert_ok(statreg_snapshot_filter(snapshot, &pattern, 1));
}

TEST(a_ratio_is_that_of_the_totals_in_the_snapshot)
{
    statreg_snapshot *earlier = statreg_snapshot_new();
    struct cache cache;
    assert_ok(cache_init_in(&cache, registry, "l1/d", NULL, 0));
    publish(0);
    assert_ratios("l1/d/cost -, l1/d/rate -");
    STAT_EVENT(cache, hits, 1);
    assert_ok(statreg_publish(registry, earlier, 0));

    STAT_EVENT(cache, hits, 9);
    STAT_EVENT(cache, misses, 90);
    STAT_EVENT(cache, fetched, 450);
    publish(STATREG_RESET);
    assert_ratios("l1/d/cost 5, l1/d/rate 0.1");
    assert_ok(statreg_snapshot_subtract(snapshot, earlier));
    assert_ratios("l1/d/cost 5, l1/d/rate 0.0909091");
    assert_ok(statreg_snapshot_merge(snapshot, earlier));
    assert_ratios("l1/d/cost 5, l1/d/rate 0.1");

    STAT_EVENT(cache, misses);
    publish(0);
    assert_ratios("l1/d/cost 0, l1/d/rate 0");
    keep("!*/misses");
    assert_ratios("l1/d/cost -, l1/d/rate -");
    keep("!*/hits");
    assert_ratios("l1/d/cost 0");
    cache_release(&cache);
    statreg_snapshot_free(earlier);
}

TEST(a_window_has_the_ratio_of_its_intervals)
{
    statreg_window *window = statreg_window_new(registry, NULL);
    struct cache cache;
    assert_ok(cache_init_in(&cache, registry, "c", NULL, 0));
    STAT_EVENT(cache, misses, 3);
    assert_ok(statreg_window_tick(window));
    assert_ok(statreg_window_read(window, 0, snapshot));
    assert_ratios("c/cost 0, c/rate 0");
    STAT_EVENT(cache, hits, 1);
    assert_ok(statreg_window_tick(window));
    assert_ok(statreg_window_read(window, 0, snapshot));
    assert_ratios("c/cost 0, c/rate 0.25");
    statreg_window_free(window);
    cache_release(&cache);
}

static statreg_family *new_family(const char *name, const char *label, const char *ratio)
{
    return statreg_family_new(registry, STATREG_COUNTER, name, &label, 1,
                              &(struct statreg_options){.ratio = ratio});
}

static void add(statreg_family *family, const char *value, int64_t n)
{
    statreg_counter_add(statreg_counter_in(family, (const char *[]){value}), n);
}

TEST(families_pair_members_with_the_same_labels)
{
    statreg_family *hits = new_family("hits", "db", HIT_RATE);
    statreg_family *misses = new_family("misses", "db", HIT_RATE);
    add(hits, "both", 3);
    add(misses, "both", 1);
    add(hits, "hot", 2);
    add(misses, "cold", 2);
    assert_ok(statreg_add(registry, "hits_other", 1));
    publish(0);
    assert_ratios("rate{db=\"both\"} 0.75, rate{db=\"cold\"} 0, rate{db=\"hot\"} 1");
    keep("*both*");
    assert_ratios("rate{db=\"both\"} 0.75");
    keep("hits*");
    assert_ratios("rate{db=\"both\"} -, rate{db=\"hot\"} -");
    statreg_family_free(hits);
    statreg_family_free(misses);
}

STAT_GROUP(shop, STAT_FAMILY(STAT_REAL_EXPORTED(spent, .ratio = "price = spent / items"), "kind"),
           STAT_FAMILY(STAT_EXPORTED(items), "kind"));

TEST(fields_may_be_families_and_real)
{
    struct shop shop;
    assert_ok(shop_init_in(&shop, registry, "s", NULL, 0));
    STAT_EVENT(shop, STAT_IN(spent, "tea"), 7.5);
    STAT_EVENT(shop, STAT_IN(items, "tea"), 3);
    publish(0);
    assert_ratios("s/price{kind=\"tea\"} 2.5");
    shop_release(&shop);
}

TEST(stats_with_other_labels_are_not_taken_for_zero)
{
    statreg_family *hits = new_family("hits", "db", HIT_RATE);
    statreg_family *misses = new_family("misses", "host", NULL);
    add(hits, "a", 1);
    add(misses, "a", 1);
    add(misses, "", 1);
    publish(0);
    assert_ratios("rate -, rate{db=\"a\"} -, rate{host=\"a\"} -");
    statreg_family_free(hits);
    statreg_family_free(misses);
}

TEST(the_table_ends_with_the_ratios)
{
    statreg_counter hits, stale;
    assert_ok(statreg_counter_open(&hits, registry, "c/hits",
                                   &(struct statreg_options){.ratio = "hit rate = c/hits / all"}));
    assert_ok(statreg_counter_open(&stale, registry, "stale",
                                   &(struct statreg_options){.ratio = "odd = stale / stale"}));
    statreg_counter_add(&hits, 2000000);
    assert_ok(statreg_add(registry, "all", 3000000));
    publish(0);
    char *text = snapshot_text(snapshot, STATREG_TABLE);
    assert_string_equal(strstr(text, "\n\n"), "\n\n"
                                              "ratio        value  numerator  denominator\n"
                                              "hit rate  0.666667    2000000      3000000\n"
                                              "odd              -          0            0\n");
    free(text);
}

TEST(a_bad_formula_is_refused)
{
    static const char *const formulas[] = {
        "a / b",
        "r = a/b",
        "r = a / a + b",
        "r = a / (a+b)",
        "r = a / (a + )",
        "r = a / (a + b",
        " = a / b",
        "r = a / b / c",
        "r = a / (a - b)",
        "r =  a / b",
        "r = b / c",
        "r = a / \xff",
        "r = a / (b + b + b + b + b + b + b + b + b + b + b + b + b + b + b + b)",
    };
    statreg_counter counter;
    for (size_t i = 0; i < COUNT_OF(formulas); i++)
        if (!statreg_counter_open(&counter, registry, "a",
                                  &(struct statreg_options){.ratio = formulas[i]}))
            fail_msg("%s", formulas[i]);
    assert_non_null(strstr(statreg_last_error(), "a ratio is spelt"));
    assert_null(statreg_ratios_new(NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_FIXTURE(a_ratio_is_that_of_the_totals_in_the_snapshot),
        WITH_FIXTURE(a_window_has_the_ratio_of_its_intervals),
        WITH_FIXTURE(families_pair_members_with_the_same_labels),
        WITH_FIXTURE(fields_may_be_families_and_real),
        WITH_FIXTURE(stats_with_other_labels_are_not_taken_for_zero),
        WITH_FIXTURE(the_table_ends_with_the_ratios),
        WITH_FIXTURE(a_bad_formula_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
