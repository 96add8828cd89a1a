/* STATREG_LIVE, for each build of program.c that is named on the command line. */
#include <sys/wait.h>

#include "writers.h"

static char **programs;

static int8_t run(const char *program, const char *directory, bool as_set_user_id)
{
    int status;
    pid_t child = fork();
    if (child == 0) {
        REQUIRE((directory ? setenv("STATREG_LIVE", directory, 1) : unsetenv("STATREG_LIVE")) == 0);
        /* The system treats any program whose real and effective users differ as set-user-ID. */
        REQUIRE(!as_set_user_id || setreuid(65534, 0) == 0);
        REQUIRE(execl(program, program, (char *)NULL) == 0);
    }
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFEXITED(status));
    return (int8_t)WEXITSTATUS(status);
}

TEST(the_variable_alone_gives_a_program_a_file)
{
    for (size_t i = 0; programs[i]; i++) {
        assert_int_equal(run(programs[i], live_directory, false), 1);
        assert_int_equal(read_directory(), i + 1);
        assert_flat("runs", 3 * (i + 1));
    }
}

TEST(a_program_runs_without_a_directory)
{
    char missing[64];
    snprintf(missing, sizeof missing, "%s/missing", live_directory);
    for (char **program = programs; *program; program++) {
        assert_int_equal(run(*program, NULL, false), 0);
        assert_int_equal(run(*program, "", false), 0);
        assert_int_equal(run(*program, missing, false), -ENOENT);
        assert_int_equal(run(*program, *program, false), -ENOTDIR);
    }
    assert_int_equal(read_directory(), 0);
}

/* The first is static: a set-user-ID program would not find the library in the build tree. */
TEST(a_set_user_id_program_ignores_the_variable)
{
    if (geteuid() != 0)
        skip();
    assert_int_equal(run(programs[0], live_directory, true), 0);
    assert_int_equal(read_directory(), 0);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        WITH_WRITERS(the_variable_alone_gives_a_program_a_file),
        WITH_WRITERS(a_program_runs_without_a_directory),
        WITH_WRITERS(a_set_user_id_program_ignores_the_variable),
    };
    programs = argv + 1;
    return argc < 2 || cmocka_run_group_tests(tests, NULL, NULL);
}
