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

TEST(bad_arguments_are_refused)
{
    assert_int_equal(statreg_snapshot_write(NULL, STATREG_JSON, stdout), -EFAULT);
    assert_int_equal(statreg_snapshot_write(snapshot, STATREG_JSON, NULL), -EFAULT);
    assert_int_equal(statreg_snapshot_write(snapshot, (enum statreg_format)99, stdout), -EINVAL);
    assert_non_null(strstr(statreg_last_error(), "format"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_FIXTURE(a_full_disk_is_reported_for_any_size),
        WITH_FIXTURE(a_read_only_stream_is_reported),
        WITH_FIXTURE(nothing_follows_a_failure_until_the_next_call),
        WITH_FIXTURE(bad_arguments_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
