/* Damaged copies of the stored example. `damage ROUNDS SEED` fuzzes for longer. */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>

#include "example.h"

/* The header's words. */
enum {
    MAGIC,
    VERSION,
    BASE,
    EXTENT,
    KEY_CHANGES = 7,
    CARDS,
    LANES,
    RINGS,
};

static uint64_t *words, rounds = 2000, seed = 1;
static size_t size;

static uint64_t *word_at(uint64_t address)
{
    return &words[(address - words[BASE]) / sizeof *words];
}

static int visit_scope(void *length, const struct statreg_open_scope *scope)
{
    *(size_t *)length +=
        strlen(scope->name) + (scope->thread_name ? strlen(scope->thread_name) : 0);
    return 0;
}

static int checked(int error, int *first)
{
    if (error && error != -EBADMSG && error != -ENOTSUP && error != -ENODATA &&
        error != -EMEDIUMTYPE)
        fail_msg("%s: %s", strerror(-error), statreg_last_error());
    if (error && !strstr(statreg_last_error(), "stored.live"))
        fail_msg("the message does not name the file: %s", statreg_last_error());
    *first = *first ? *first : error;
    return error;
}

/* Gives the first error. Whatever is accepted can be written. */
static int make_every_call(void)
{
    statreg_capture *capture = statreg_capture_new();
    FILE *sink = fopen("/dev/null", "w");
    int first = 0;
    checked(statreg_live_get_info(live, &(struct statreg_live_info){0}), &first);
    for (int reading = 0; reading < 2; reading++)
        if (checked(statreg_live_read(live, snapshot), &first) == 0)
            assert_ok(
                statreg_snapshot_write(snapshot, reading ? STATREG_JSON : STATREG_TABLE, sink));
    if (checked(statreg_live_capture(live, capture), &first) == 0)
        assert_ok(statreg_capture_write(capture, sink));
    checked(statreg_live_each_scope(live, visit_scope, &(size_t){0}), &first);
    statreg_capture_free(capture);
    assert_ok(fclose(sink));
    return first;
}

static const char *open_example(void)
{
    const char *path = store_file(words, size);
    statreg_live_close(live);
    assert_non_null(live = statreg_live_open(path));
    return path;
}

static void assert_refused(uint64_t *word, uint64_t value, int error, const char *cause)
{
    uint64_t old = *word;
    open_example();
    *word = value;
    store_file(words, size);
    *word = old;
    assert_int_equal(make_every_call(), error);
    assert_non_null(strstr(statreg_last_error(), cause));
}

TEST(a_foreign_header_is_refused_with_its_cause)
{
    assert_refused(&words[MAGIC], __builtin_bswap64(words[MAGIC]), -ENOTSUP, "byte order");
    assert_refused(&words[MAGIC], 1, -EMEDIUMTYPE, "not a live file");
    assert_refused(&words[MAGIC], 0, -ENODATA, "still being made");
    assert_refused(&words[VERSION], 2, -ENOTSUP, "newer version");
    assert_refused(&words[VERSION], 0, -EBADMSG, "damaged");
    assert_refused(&words[EXTENT], size + 1, -EBADMSG, "cut short");
    assert_null(statreg_live_open(live_directory));
    assert_int_equal(statreg_last_error_code(), -EMEDIUMTYPE);
}

TEST(a_cyclic_list_is_refused)
{
    for (size_t list = CARDS; list <= RINGS; list++)
        for (uint64_t *link = word_at(words[list]); link; link = *link ? word_at(*link) : NULL)
            assert_refused(link, words[list], -EBADMSG, "damaged");
}

TEST(a_file_that_is_cut_short_is_refused_and_the_result_stays)
{
    for (size_t length = 8; length < size; length += length / 2 + 1) {
        const char *path = open_example();
        read_live();
        assert_ok(truncate(path, (off_t)length));
        assert_int_equal(make_every_call(), -EBADMSG);
        assert_non_null(strstr(statreg_last_error(), "cut short"));
        assert_flat("x/counter", 351);
        assert_null(statreg_live_open(path));
    }
}

static bool done;

static void *truncate_and_restore(void *path)
{
    const size_t kept = 4096;
    int fd = open(path, O_WRONLY);
    while (!__atomic_load_n(&done, __ATOMIC_RELAXED))
        REQUIRE(ftruncate(fd, (off_t)kept) == 0 &&
                pwrite(fd, (char *)words + kept, size - kept, (off_t)kept) > 0 && usleep(50) == 0);
    close(fd);
    return NULL;
}

TEST(a_file_may_be_truncated_during_a_call)
{
    pthread_t thread;
    struct sigaction before, after;
    assert_ok(sigaction(SIGBUS, NULL, &before));
    assert_ok(pthread_create(&thread, NULL, truncate_and_restore, (void *)open_example()));
    for (int caught = 0; caught < 3;)
        caught += statreg_live_read(live, snapshot) == -EBADMSG &&
                  strstr(statreg_last_error(), "while it was being read");
    __atomic_store_n(&done, true, __ATOMIC_RELAXED);
    assert_ok(pthread_join(thread, NULL));
    assert_ok(sigaction(SIGBUS, NULL, &after));
    assert_true(before.sa_handler == after.sa_handler);
    assert_example();
}

static uint64_t mutation(uint64_t old, uint64_t another)
{
    uint64_t choice = next_random(&seed), bits = next_random(&seed);
    const uint64_t values[] = {
        0,
        bits % 64,
        -(bits % 3),
        INT64_MAX + bits % 2,
        bits,
        another,
        another,
        old + (bits % 17 - 8) * 8,
        old ^ UINT64_C(1) << bits % 64,
        old ^ (bits & 255) << (bits >> 8) % 8 * 8,
        words[BASE] + size - bits % 64 * 8,
    };
    return values[choice % COUNT_OF(values)];
}

/* Random bytes would nearly all land in unused space, so this aims at and beside words in use. */
TEST(no_scribble_crashes_or_hangs_the_reader)
{
    size_t *used = malloc(size), count = 0, refused = 0;
    for (size_t i = 0; i < size / sizeof *words - 8; i++)
        if (words[i])
            used[count++] = i;
    if (count == 0)
        abort();
    int fd = open(open_example(), O_RDWR);
    uint64_t *file = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    assert_true(file != MAP_FAILED);
    for (uint64_t round = 0; round < rounds; round++) {
        size_t changed[8], changes = 1 + next_random(&seed) % COUNT_OF(changed);
        /* Every other round follows a plan from before the damage. */
        if (round % 2)
            read_live();
        for (size_t i = 0; i < changes; i++) {
            uint64_t beside = next_random(&seed) % 16, another = used[next_random(&seed) % count];
            changed[i] = used[next_random(&seed) % count] + (beside < 8 ? beside : 0);
            file[changed[i]] = mutation(file[changed[i]], words[another]);
        }
        refused += make_every_call() != 0;
        for (size_t i = 0; i < changes; i++)
            file[changed[i]] = words[changed[i]];
        file[KEY_CHANGES] = words[KEY_CHANGES] + 2 * round + 2;
    }
    assert_in_range(refused, rounds / 10, rounds - rounds / 10);
    assert_example();
    assert_ok(munmap(file, size));
    assert_ok(close(fd));
    free(used);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        WITH_WRITERS(a_foreign_header_is_refused_with_its_cause),
        WITH_WRITERS(a_cyclic_list_is_refused),
        WITH_WRITERS(a_file_that_is_cut_short_is_refused_and_the_result_stays),
        WITH_WRITERS(a_file_may_be_truncated_during_a_call),
        WITH_WRITERS(no_scribble_crashes_or_hangs_the_reader),
    };
    if (argc == 3) {
        rounds = strtoull(argv[1], NULL, 10);
        seed = strtoull(argv[2], NULL, 10);
    }
    words = load_example(&size);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
