/* A program that gets its communicator from an MPI-4 session, and never calls MPI_Init. */
#include <statreg/mpi.h>

#include "support.h"

static MPI_Comm everyone;

#ifdef MPI_SESSION_NULL
static MPI_Session session;

static void open_session(void)
{
    MPI_Group group;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "statreg", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &everyone);
    MPI_Group_free(&group);
}

static void close_session(void)
{
    MPI_Comm_free(&everyone);
    MPI_Session_finalize(&session);
}
#else
/* An older MPI is made to look the same, through its profiling interface. */
int MPI_Initialized(int *flag)
{
    *flag = 0;
    return MPI_SUCCESS;
}

static void open_session(void)
{
    MPI_Init(NULL, NULL);
    MPI_Comm_dup(MPI_COMM_WORLD, &everyone);
}

static void close_session(void)
{
    MPI_Comm_free(&everyone);
    MPI_Finalize();
}
#endif

TEST(the_figures_are_local_until_a_session_gives_a_communicator)
{
    int ranks;
    assert_ok(statreg_add(registry, "runs", 2));
    publish(0);
    assert_ok(statreg_mpi_aggregate(everyone, snapshot, snapshot));
    assert_int_equal(statreg_snapshot_get_info(snapshot)->ranks, 0);

    open_session();
    MPI_Comm_size(everyone, &ranks);
    assert_true(ranks > 1);
    assert_ok(statreg_mpi_aggregate(everyone, snapshot, snapshot));
    assert_int_equal(statreg_snapshot_get_info(snapshot)->ranks, ranks);
    assert_flat("runs", 2 * ranks);
    close_session();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_FIXTURE(the_figures_are_local_until_a_session_gives_a_communicator),
    };
    setenv("CMOCKA_TEST_ABORT", "1", true);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
