/*
 * Messages go up a binomial tree to rank 0, which broadcasts the last. At the level `step`, rank r
 * holds the ranks from r to r + step - 1, and takes in the next run from rank r + step.
 *
 * No failure can cause a hang, because:
 * - A rank that has failed skips its own work, but makes every MPI call that others wait for. None
 *   of those needs the heap.
 * - A message's size goes first, and the message follows only if the receiver has made room for it.
 * - The ranks agree on whether any has failed before the broadcast, and again at the end.
 */
#include "reduce.h"

#include <limits.h>

#include "failure.h"

enum {
    TAG = 0
};

struct party {
    MPI_Comm comm;
    int rank, ranks;
    int error; /* this rank's first */
    const struct srg_reduction *reduction;
    struct srg_message held;
};

struct offer {
    int layout;
    int size; /* 0 from a rank that has failed, or has nothing to say */
};

static int mpi_error(int status)
{
    return status == MPI_SUCCESS ? 0 : statreg_fail(-EIO, "a call to MPI failed");
}

static void check(struct party *party, int status)
{
    if (!party->error)
        party->error = mpi_error(status);
}

static void send_up(struct party *party, int parent)
{
    struct offer offer = {(int)party->reduction->layout, party->error ? 0 : (int)party->held.size};
    int wanted = 0;

    check(party, MPI_Sendrecv(&offer, sizeof offer, MPI_BYTE, parent, TAG, &wanted, 1, MPI_INT,
                              parent, TAG, party->comm, MPI_STATUS_IGNORE));
    if (wanted)
        check(party, MPI_Send(party->held.bytes, offer.size, MPI_BYTE, parent, TAG, party->comm));
}

static void combine(struct party *party, struct srg_message *higher)
{
    struct srg_message both = {0};

    srg_message_rewind(&party->held);
    srg_message_rewind(higher);
    int error = party->reduction->combine(&party->held, higher, &both);
    int unreadable = party->held.error ? party->held.error : higher->error;
    party->error = error ? error : unreadable ? unreadable : both.error;
    srg_message_clear(&party->held);
    party->held = both;
}

static void take_in(struct party *party, int child)
{
    struct srg_message higher = {0};
    struct offer offer = {0};

    check(party,
          MPI_Recv(&offer, sizeof offer, MPI_BYTE, child, TAG, party->comm, MPI_STATUS_IGNORE));
    if (!party->error && offer.layout != (int)party->reduction->layout)
        party->error =
            statreg_fail(-EPROTO, "the ranks made different calls, or differ in version");
    if (!party->error)
        party->error = srg_message_allocate(&higher, (size_t)offer.size);

    int wanted = !party->error && offer.size > 0;
    check(party, MPI_Send(&wanted, 1, MPI_INT, child, TAG, party->comm));
    if (wanted)
        check(party, MPI_Recv(higher.bytes, offer.size, MPI_BYTE, child, TAG, party->comm,
                              MPI_STATUS_IGNORE));
    if (wanted && !party->error)
        combine(party, &higher);
    srg_message_clear(&higher);
}

static void climb(struct party *party)
{
    for (int64_t step = 1; step < party->ranks; step *= 2) {
        if (party->rank & step) {
            send_up(party, (int)(party->rank - step));
            return;
        }
        if (party->rank + step < party->ranks)
            take_in(party, (int)(party->rank + step));
    }
}

/* Gives every rank the error of the lowest rank that has one. */
static int agree(const struct party *party)
{
    int own = party->error ? party->rank : INT_MAX, first;
    int error = mpi_error(MPI_Allreduce(&own, &first, 1, MPI_INT, MPI_MIN, party->comm));
    if (error || first == INT_MAX)
        return error;

    struct {
        int error;
        char reason[SRG_REASON_SIZE];
    } failure = {.error = party->error};
    snprintf(failure.reason, sizeof failure.reason, "%s (seen by rank %d)", statreg_last_error(),
             party->rank);
    error = mpi_error(MPI_Bcast(&failure, sizeof failure, MPI_BYTE, first, party->comm));
    return error ? error : srg_fail_copying(failure.error, failure.reason);
}

static int broadcast(struct party *party)
{
    int size = party->error ? 0 : (int)party->held.size;

    check(party, MPI_Bcast(&size, 1, MPI_INT, 0, party->comm));
    if (party->rank > 0 && !party->error) {
        srg_message_clear(&party->held);
        party->error = srg_message_allocate(&party->held, (size_t)size);
    }
    int error = agree(party);
    if (!error && size > 0)
        check(party, MPI_Bcast(party->held.bytes, size, MPI_BYTE, 0, party->comm));
    return error;
}

static void finish(struct party *party, void *result)
{
    srg_message_rewind(&party->held);
    if (!party->error)
        party->error = party->reduction->finish(&party->held, party->ranks, result);
}

static int reduce_together(struct party *party, void *result)
{
    climb(party);
    int error = broadcast(party);
    if (error)
        return error;
    finish(party, result);
    return agree(party);
}

/*
 * A program that uses Sessions never calls MPI_Init, and nothing tells whether a session is open.
 * But before MPI_Init, only a session can have made a communicator that is not predefined.
 */
static bool is_running(MPI_Comm comm)
{
    int started = 0, ended = 0;

    MPI_Initialized(&started);
    MPI_Finalized(&ended);
    if (started || ended)
        return !ended;
    return comm != MPI_COMM_WORLD && comm != MPI_COMM_SELF && comm != MPI_COMM_NULL &&
           comm != (MPI_Comm)0;
}

/* Leaves `ranks` 0 if MPI is not running. */
static int join(struct party *party, MPI_Comm comm)
{
    int between_groups = 0;

    if (!is_running(comm))
        return 0;
    if (comm == MPI_COMM_NULL)
        return statreg_fail(-EINVAL, "the communicator is MPI_COMM_NULL");
    int error = mpi_error(MPI_Comm_test_inter(comm, &between_groups));
    if (error)
        return error;
    if (between_groups)
        return statreg_fail(-EINVAL, "the communicator is an intercommunicator");
    if ((error = mpi_error(MPI_Comm_dup(comm, &party->comm))))
        return error;
    check(party, MPI_Comm_rank(party->comm, &party->rank));
    check(party, MPI_Comm_size(party->comm, &party->ranks));
    return 0;
}

int srg_reduce(MPI_Comm comm, const struct srg_reduction *reduction, const statreg_snapshot *local,
               void *result, int error)
{
    struct party party = {.error = error, .reduction = reduction};

    if ((error = join(&party, comm)))
        return error;
    if (!party.error)
        party.error = local ? reduction->start(local, party.rank, &party.held)
                            : statreg_fail(-EFAULT, "the local snapshot is NULL");
    if (party.ranks > 0) {
        error = reduce_together(&party, result);
        MPI_Comm_free(&party.comm);
    } else {
        finish(&party, result);
        error = party.error;
    }
    srg_message_clear(&party.held);
    return error;
}
