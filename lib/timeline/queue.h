/* The records that wait for a commit, and their ids. queue.c argues the protocol. */
#ifndef SRG_TIMELINE_QUEUE_H
#define SRG_TIMELINE_QUEUE_H

#include <statreg/timeline.h>

#include "timeline/writer.h"

enum {
    SRG_CALL_RECORDS = 8, /* no call makes more */
    SRG_QUEUE_LISTS = 16,
    SRG_APART = 128, /* bytes between what different threads write */
};

struct srg_queue;

/* All those of one timeline. */
struct srg_queues {
    struct srg_queue *lists[SRG_QUEUE_LISTS]; /* by the writer's number */
    struct srg_queue *locked;                 /* of whoever holds the timelines' lock */
    bool keep_records;                        /* false if no sink wants them */

    char gap[SRG_APART];
    size_t room;            /* the records that may yet wait, less the credit that queues hold */
    struct srg_queue *heap; /* the committer's: the queues that it has yet to empty */
    uint64_t last_rank;     /* and how far */
    char second_gap[SRG_APART];
};

/* One try at a call. Its ids follow `base`, and the records that it names must not. */
struct srg_attempt {
    struct srg_queue *queue;
    uint64_t state;
    statreg_id base;
    statreg_id reserved_to; /* 0 if the ids are still to be won */
};

struct srg_records {
    struct statreg_record *items;
    size_t count, room;
};

/* They must be freed even if this fails. */
bool srg_queues_init(struct srg_queues *queues, size_t max_pending, bool keep_records);
void srg_queues_free(struct srg_queues *queues);

/* A writer's own queue, which its first call allocates. NULL if that fails, or for NULL. */
struct srg_queue *srg_queue_of(struct srg_queues *queues, const struct srg_writer *writer);

/* Makes the next attempt on the queue come after every call that has finished. */
void srg_queue_catch_up(struct srg_queue *queue);
/* The same if its ids were reserved too long ago. `now_ns` is NULL unless the caller has the time.
 */
void srg_queue_expire(struct srg_queue *queue, const uint64_t *now_ns);

/* `outrun` says that the last attempt lost its ids to another thread. */
void srg_attempt_begin(struct srg_attempt *attempt, struct srg_queue *queue, bool outrun);

enum {
    SRG_OUTRUN = 1,
    SRG_CUT_OFF = 2,
};

/*
 * Queues the records, of which `id_count` have new ids. Gives 0, -ENOBUFS or -ENOMEM with no
 * explanation, or one of the above if the call must be tried again.
 */
int srg_attempt_end(struct srg_queues *queues, const struct srg_attempt *attempt,
                    const struct statreg_record *records, size_t count, size_t id_count);

/* These need the timelines' lock. The cut gives a bound on the records that are then to be taken.
 */
size_t srg_queues_cut(struct srg_queues *queues);
/* Moves whole calls to `out`, which is empty, while it has room. False if none were left. */
bool srg_queues_take(struct srg_queues *queues, struct srg_records *out);

#endif
