/* What statreg_snapshot_write does when it cannot write. */
#include "support.h"

static const enum statreg_format formats[] = {
    STATREG_TABLE, STATREG_JSON,        STATREG_PROMETHEUS, STATREG_OPENMETRICS,
    STATREG_CSV,   STATREG_TIMERS_FLAT, STATREG_TIMERS_JSON};

static void publish_keys(int count)
{
    for (int i = 0; i < count; i++) {
        char key[32];
        (void)snprintf(key, sizeof key, "key/%d", i);
        assert_ok(statreg_add(registry, key, i));
    }
    publish(0);
}

static void assert_every_write_fails(const char *mode, int error)
{
    static const int bufferings[] = {_IOFBF, _IOLBF, _IONBF};

    for (size_t i = 0; i < COUNT_OF(formats) * COUNT_OF(bufferings); i++) {
        FILE *stream = fopen("/dev/full", mode);
        assert_non_null(stream);
        assert_ok(setvbuf(stream, NULL, bufferings[i / COUNT_OF(formats)], BUFSIZ));
        for (int attempt = 0; attempt < 2; attempt++)
            assert_int_equal(
                statreg_snapshot_write(snapshot, formats[i % COUNT_OF(formats)], stream), error);
        assert_non_null(strstr(statreg_last_error(), "stream"));
        (void)fclose(stream);
    }
}

TEST(a_full_disk_is_reported_for_any_size)
{
    publish_keys(1);
    assert_every_write_fails("w", -ENOSPC);
    publish_keys(3000);
    assert_every_write_fails("w", -ENOSPC);
}

TEST(a_read_only_stream_is_reported)
{
    publish_keys(1);
#ifdef __GLIBC__
    assert_every_write_fails("r", -EBADF);
#else
    assert_every_write_fails("r", -EIO); /* musl's fwrite fails without setting errno */
#endif
}

static ssize_t fail_first_write(void *calls, const char *bytes, size_t size)
{
    (void)bytes;
    if (++*(int *)calls > 1)
        return (ssize_t)size;
    errno = EDQUOT;
    return 0;
}

TEST(nothing_follows_a_failure_until_the_next_call)
{
    int calls = 0;
    FILE *stream = fopencookie(&calls, "w", (cookie_io_functions_t){.write = fail_first_write});

    publish_keys(3000);
    assert_int_equal(statreg_snapshot_write(snapshot, STATREG_JSON, stream), -EDQUOT);
    assert_int_equal(calls, 1);
    assert_ok(statreg_snapshot_write(snapshot, STATREG_JSON, stream));
    assert_ok(fclose(stream));
}

static void assert_rows(enum statreg_format format, const char *expected)
{
    static const char *const rows[][4] = {
        {"name", NULL, "size", "note"}, {"=\033\"", NULL, "-1", NULL}, {"b", NULL, "1,5", "x"}};
    struct statreg_column columns[4] = {[0].is_text = true, [3].is_text = true};
    char text[256] = "";
    FILE *stream = fmemopen(text, sizeof text, "w");

    for (size_t i = 0; i < COUNT_OF(rows); i++)
        assert_ok(statreg_write_row(columns, rows[i], 4, format, NULL));
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        assert_ok(statreg_write_row(columns, rows[i], 4, format, stream));
        assert_int_equal(fputc('|', stream), '|');
    }
    assert_ok(fclose(stream));
    assert_string_equal(text, expected);
}

TEST(rows_of_cells_are_aligned_or_separated)
{
    assert_rows(STATREG_TABLE, "name      size  note|=\\u001b\"    -1|b          1,5  x|");
    assert_rows(STATREG_CSV, "\"name\",,size,\"note\"|\"'=\033\"\"\",,-1,|\"b\",,\"1,5\",\"x\"|");
    assert_string_equal(statreg_format_exact((char[STATREG_FIGURE_SIZE]){0}, 1.0 / 3),
                        "0.3333333333333333");
}

TEST(bad_arguments_are_refused)
{
    assert_int_equal(statreg_snapshot_write(NULL, STATREG_JSON, stdout), -EFAULT);
    assert_int_equal(statreg_snapshot_write(snapshot, STATREG_JSON, NULL), -EFAULT);
    assert_int_equal(statreg_snapshot_write(snapshot, (enum statreg_format)99, stdout), -EINVAL);
    assert_non_null(strstr(statreg_last_error(), "format"));

    struct statreg_column column = {0};
    const char *cell = "x";
    assert_int_equal(statreg_write_row(NULL, &cell, 1, STATREG_CSV, stdout), -EFAULT);
    assert_int_equal(statreg_write_row(&column, &cell, 1, STATREG_JSON, stdout), -EINVAL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_FIXTURE(a_full_disk_is_reported_for_any_size),
        WITH_FIXTURE(a_read_only_stream_is_reported),
        WITH_FIXTURE(nothing_follows_a_failure_until_the_next_call),
        WITH_FIXTURE(rows_of_cells_are_aligned_or_separated),
        WITH_FIXTURE(bad_arguments_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
