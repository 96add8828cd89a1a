/* The files that operators give a sink: their owners, modes, links, mounts and neighbours. */
#include <sys/stat.h>

#include "common.h"

#define FILE_SINK(path, kind)                                         \
    {                                                                 \
        .type = STATREG_SINK_FILE, .target = (path), .format = (kind) \
    }

enum {
    NOBODY = 65534
};

/* Not every user may mount, so this gives a file named "mounted" the answer that a mount does. */
int rename(const char *old, const char *new)
{
    if (!strstr(new, "/mounted"))
        return renameat(AT_FDCWD, old, AT_FDCWD, new);
    errno = EBUSY;
    return -1;
}

static struct stat status_of(const char *path)
{
    struct stat status;
    require(lstat(path, &status) == 0);
    return status;
}

TEST(a_mounted_file_is_written_in_place)
{
    char longer[5000] = {0};
    write_file("mounted", memset(longer, 'x', sizeof longer - 1));
    start(NEVER_MS, FILE_SINK("mounted", STATREG_JSON));
    count_hits(1);
    assert_ok(flush());
    assert_int_equal(logged_hits(text_of("mounted"), 1), 1);
    count_hits(1000);
    assert_ok(stop());
    assert_int_equal(logged_hits(text_of("mounted"), 1), 1001);
    assert_int_equal(count_files("*"), 1);
}

TEST(a_replaced_file_keeps_its_mode_its_owner_and_the_link_to_it)
{
    uid_t owner = geteuid() ? geteuid() : NOBODY;
    write_file("real", "");
    assert_ok(chmod("real", 0604));
    assert_ok(chown("real", owner, (gid_t)-1));
    assert_ok(symlink("real", "link"));
    ino_t before = status_of("real").st_ino;
    mode_t mask = umask(077);
    start(NEVER_MS, FILE_SINK("link", STATREG_JSON), FILE_SINK("new", STATREG_JSON));
    count_hits(1);
    assert_ok(stop());
    umask(mask);
    assert_true(S_ISLNK(status_of("link").st_mode));
    assert_int_equal(logged_hits(text_of("real"), 1), 1);
    assert_int_not_equal(status_of("real").st_ino, before);
    assert_int_equal(status_of("real").st_mode & 0777, 0604);
    assert_int_equal(status_of("real").st_uid, owner);
    assert_int_equal(status_of("new").st_mode & 0777, 0600);
}

/* Root becomes another user; any other takes away its own rights. */
static void lose_the_right_to_write(void)
{
    glob_t found;
    require(chmod(".", 0555) == 0 && glob("*", 0, NULL, &found) == 0);
    for (size_t i = 0; i < found.gl_pathc; i++)
        require(chmod(found.gl_pathv[i], 0444) == 0);
    globfree(&found);
    require(geteuid() || (setgid(NOBODY) == 0 && setuid(NOBODY) == 0));
}

static void report_across_a_drop(void)
{
    require(statreg_trace_start(0) == 0);
    require(try_start(NEVER_MS, FILE_SINK("totals", STATREG_JSON),
                      {.type = STATREG_SINK_JSON_LINES, .target = "log"},
                      {.type = STATREG_SINK_DIRECTORY, .target = "."},
                      {.type = STATREG_SINK_TRACE_LOG, .target = "trace"}) == 0);
    statreg_trace_instant("before");
    require(flush() == 0);
    lose_the_right_to_write();
    statreg_trace_instant("after");
    count_hits(5);
    require(stop() == 0);

    require(try_start(NEVER_MS, FILE_SINK("totals", STATREG_JSON)) == -EACCES);
    require(try_start(NEVER_MS, FILE_SINK("other", STATREG_JSON)) == -EACCES);
    require(try_start(NEVER_MS, {.type = STATREG_SINK_JSON_LINES, .target = "log"}) == -EACCES);
    require(try_start(NEVER_MS, {.type = STATREG_SINK_DIRECTORY, .target = "."}) == -EACCES);
    require(try_start(NEVER_MS, {.type = STATREG_SINK_TRACE_LOG, .target = "trace"}) == -EACCES);
    require(strstr(statreg_last_error(), "not writable"));
}

TEST(every_sink_goes_on_after_privileges_are_dropped)
{
    glob_t found;
    in_child(report_across_a_drop);
    assert_ok(chmod(".", 0700));
    assert_int_equal(logged_hits(text_of("totals"), 1), 5);
    assert_int_equal(logged_hits(text_of("log"), 2), 5);
    assert_non_null(strstr(text_of("trace.0.json"), "\"after\""));
    assert_ok(glob("*-*.json", 0, NULL, &found));
    assert_int_equal(logged_hits(text_of(found.gl_pathv[0]), 1), 5);
    globfree(&found);
}

TEST(what_cannot_be_replaced_is_refused_at_the_start)
{
    char name[250] = {0};
    assert_ok(mkfifo("pipe", 0600));
    assert_ok(symlink("/dev/null", "device"));
    const char *targets[] = {"pipe", "device", ".", "/dev/stdout"};
    for (size_t i = 0; i < COUNT_OF(targets); i++)
        assert_int_equal(try_start(0, FILE_SINK(targets[i], STATREG_JSON)), -EINVAL);
    memset(name, 'x', sizeof name - 1);
    assert_int_equal(try_start(0, FILE_SINK(name, STATREG_JSON)), -ENAMETOOLONG);
    assert_int_equal(count_files("*"), 2);
}

TEST(files_for_node_exporter_label_the_series_that_any_program_has)
{
    struct statreg_stat dropped = {.name = "statreg/dropped/labels", .value = 2};
    assert_ok(statreg_update_stat(registry, &dropped));
    assert_ok(statreg_add(registry, "statreg/scope_mismatches", 1));
    struct statreg_stat root = {.name = "timer", .kind = STATREG_TIMER};
    assert_ok(statreg_update_stat(registry, &root));
    start(NEVER_MS, FILE_SINK("a\"\xff.prom", STATREG_PROMETHEUS),
          FILE_SINK("page.txt", STATREG_PROMETHEUS));
    count_hits(1);
    assert_ok(stop());
    assert_null(strstr(text_of("page.txt"), "statreg_file"));
    const char *text = text_of("a\"\xff.prom");
    assert_non_null(strstr(text, "\nhits_total 1\n"));
    assert_non_null(strstr(text, ",statreg_file=\"a%22%FF.prom\"} 2\n"));
    for (const char *line = text; (line = strstr(line + 1, "\nstatreg_"));)
        assert_true(strstr(line, "statreg_file=") &&
                    strstr(line, "statreg_file=") < strchr(line + 1, '\n'));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_DIRECTORY(a_mounted_file_is_written_in_place),
        IN_DIRECTORY(a_replaced_file_keeps_its_mode_its_owner_and_the_link_to_it),
        IN_DIRECTORY(every_sink_goes_on_after_privileges_are_dropped),
        IN_DIRECTORY(what_cannot_be_replaced_is_refused_at_the_start),
        IN_DIRECTORY(files_for_node_exporter_label_the_series_that_any_program_has),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
