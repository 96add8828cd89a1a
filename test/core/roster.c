/* The set behind keys by name, families and the names of events. */
#include "registry/roster.h"

#include "registry/named.h"
#include "support.h"

static struct srg_roster *roster;
static uint64_t items[30000];
static size_t destroyed;

static uint64_t own_hash(const void *item)
{
    return *(const uint64_t *)item;
}

static bool is_same(const void *item, const void *sought)
{
    return item == sought;
}

static void count_destroyed(void *item)
{
    (void)item;
    destroyed++;
}

static void add(size_t first, size_t end)
{
    for (size_t i = first; i < end; i++)
        assert_true(srg_roster_add(&roster, &items[i], own_hash));
}

static void assert_holds_the_first(size_t count)
{
    for (size_t i = 0; i < count; i++)
        assert_ptr_equal(srg_roster_find(&roster, items[i], is_same, &items[i]), &items[i]);
    assert_null(srg_roster_find(&roster, items[count], is_same, &items[count]));
    destroyed = 0;
    srg_roster_free(roster, count_destroyed);
    roster = NULL;
    assert_int_equal(destroyed, count);
}

TEST(items_of_one_hash_run_past_the_last_row)
{
    for (size_t i = 0; i <= 300; i++)
        items[i] = UINT64_MAX;
    add(0, 300);
    assert_holds_the_first(300);
}

enum {
    HALF = COUNT_OF(items) / 2
};

/* Stands for a writer that runs while the lookup is between two items. */
static bool is_same_after_growth(const void *item, const void *sought)
{
    if (roster->count == HALF)
        add(HALF, COUNT_OF(items) - 1);
    return item == sought;
}

TEST(a_lookup_outlasts_the_pages_of_its_array)
{
    uint64_t random = 1;
    for (size_t i = 0; i < COUNT_OF(items); i++)
        items[i] = next_random(&random);
    items[0] = items[1] = 1000 * sizeof(struct srg_roster_row); /* a row in the middle */
    add(0, HALF);
    const struct srg_roster *outgrown = roster;
    assert_ptr_equal(srg_roster_find(&roster, items[1], is_same_after_growth, &items[1]),
                     &items[1]);
    assert_ptr_not_equal(roster, outgrown);
    assert_holds_the_first(COUNT_OF(items) - 1);
}

TEST(a_name_is_told_from_one_that_differs_in_any_byte)
{
    for (size_t length = 1; length <= 50; length++) {
        char name[64] = "";
        memset(name, 'n', length);
        assert_ok(statreg_add(registry, name, 1));
        const struct srg_key *key = srg_entry_key(srg_named_find(registry, name, length));
        assert_true(srg_key_is(key, name, length));
        assert_false(srg_key_is(key, name, length - 1));
        for (size_t at = 0; at < length; name[at++] = 'n') {
            name[at] = 'm';
            assert_false(srg_key_is(key, name, length));
        }
    }
}

TEST(a_key_is_one_by_handle_and_by_name)
{
    statreg_counter before, after;
    assert_ok(statreg_counter_open(&before, registry, "handle first", NULL));
    assert_null(srg_named_find(registry, "handle first", 12));
    assert_ok(statreg_add(registry, "handle first", 1));
    assert_ptr_equal(srg_named_find(registry, "handle first", 12), before.handle.entry_);

    assert_ok(statreg_add(registry, "name first", 1));
    assert_ok(statreg_counter_open(&after, registry, "name first", NULL));
    assert_ptr_equal(srg_named_find(registry, "name first", 10), after.handle.entry_);

    assert_non_null(statreg_region_named(registry, "region")->handle.entry_);
    assert_int_equal(statreg_add(registry, "region", 1), -EPROTOTYPE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(items_of_one_hash_run_past_the_last_row),
        cmocka_unit_test(a_lookup_outlasts_the_pages_of_its_array),
        WITH_FIXTURE(a_name_is_told_from_one_that_differs_in_any_byte),
        WITH_FIXTURE(a_key_is_one_by_handle_and_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
