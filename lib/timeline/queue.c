/*
 * Each thread has a queue on each timeline, and a commit merges them in the order of their ids.
 * Sinks get the counted ids ascending, whole calls, and every record after those that it names. A
 * writer waits for nobody, and a commit waits for no writer.
 *
 *     a call                                     a commit
 *     W1  read the queue's state; if it is       C1  watermark = the last id taken
 *         cut, uncut it and drop reserved ids    C2  cut each queue, and read its tail
 *     W2  take ids                               C3  merge what lies before the tails
 *     W3  write the records past the tail            and is not above the watermark
 *     W4  swap in the new tail, or start again
 *         if the state has changed
 *
 * W4 makes a call whole or nothing, also for a fork. If it follows C2 and succeeds, W1 followed C2
 * as well, so W2 followed C1 and its ids are above the watermark. So are those of a queue that C2
 * did not find. Nothing at or below the watermark can therefore arrive later. A call that finished
 * before the commit began is both before its tail and below the watermark.
 *
 * W2 takes just the ids that it needs from one counter, so they are in the order of the calls. Only
 * a thread that loses that race reserves a run of ids, and then writes nothing that others use. It
 * drops the run after a moment, or to name a record with a later id.
 *
 * The state also holds credit toward max_pending, which is drawn in bulk. A call that finds none
 * left takes back that of all queues before it gives up.
 */
#include "timeline/queue.h"

#include <statreg/clock.h>
#include <stdlib.h>
#include <sys/param.h>

enum {
    CHUNK_RECORDS = 128,
    SHORTEST_RUN = 4 * SRG_CALL_RECORDS,
    LONGEST_RUN = 4096,
    RUN_LIFE_NS = 100000,
    MOST_CREDIT = 4096,
    CREDIT_FRACTION = 64, /* of the room, so that near the limit none is drawn ahead */
    CREDIT_BITS = 13,
};

/* A state is the tail, then a bit for the cut, then the credit. Tails count modulo 2^50. */
#define CREDIT ((UINT64_C(1) << CREDIT_BITS) - 1)
#define CUT (UINT64_C(1) << CREDIT_BITS)
#define ONE_RECORD (CUT << 1)

/* A ring, which the writer widens where the next chunk is still in use. */
struct queue_chunk {
    struct queue_chunk *next;
    uint64_t end; /* the writer's: the position after its last record, when it was last begun */
    struct statreg_record records[CHUNK_RECORDS];
};

/* Positions count in ONE_RECORD, so that they wrap as a tail does. */
struct srg_queue {
    struct srg_queue *next;
    const struct srg_writer *writer;
    char gap[SRG_APART];

    uint64_t state;
    struct queue_chunk *writing; /* holds the record before the tail */
    statreg_id last_id, run_end; /* a run is the ids between them */
    uint64_t run_length, run_start_ns;
    char second_gap[SRG_APART];

    uint64_t head, cut_tail;
    struct queue_chunk *reading; /* holds the record before the head */
    struct srg_queue *left, *right;
    char third_gap[SRG_APART];
};

/* Shared by all timelines, since their spans meet in one trace. */
static struct __attribute__((aligned(SRG_APART))) {
    statreg_id last;
} issued_ids;

static uint64_t tail_of(uint64_t state)
{
    return state & ~(CUT | CREDIT);
}

static size_t index_of(uint64_t position)
{
    return position / ONE_RECORD % CHUNK_RECORDS;
}

static struct srg_queue *add_queue(struct srg_queues *queues, const struct srg_writer *writer)
{
    struct srg_queue *queue = calloc(1, sizeof *queue);
    struct queue_chunk *chunk = queue && queues->keep_records ? malloc(sizeof *chunk) : NULL;
    if (!queue || (queues->keep_records && !chunk)) {
        free(queue);
        return NULL;
    }
    queue->writer = writer;
    /* It starts one record in, so that the first chunk holds the record before the tail. */
    queue->state = queue->head = queue->cut_tail = ONE_RECORD;
    if (chunk) {
        queue->writing = queue->reading = chunk->next = chunk;
        chunk->end = CHUNK_RECORDS * ONE_RECORD;
    }
    struct srg_queue **list = &queues->lists[writer ? writer->number % SRG_QUEUE_LISTS : 0];
    /* Sequentially consistent, as are C1, W2 and first_in: if C2 misses it, W2 follows C1. */
    while (!__atomic_compare_exchange_n(list, &queue->next, queue, true, __ATOMIC_SEQ_CST,
                                        __ATOMIC_RELAXED))
        continue;
    return queue;
}

static struct srg_queue *first_in(const struct srg_queues *queues, size_t list)
{
    /* Pairs with the push in add_queue. */
    return __atomic_load_n(&queues->lists[list], __ATOMIC_SEQ_CST);
}

bool srg_queues_init(struct srg_queues *queues, size_t max_pending, bool keep_records)
{
    queues->room = max_pending;
    queues->keep_records = keep_records;
    return (queues->locked = add_queue(queues, NULL));
}

void srg_queues_free(struct srg_queues *queues)
{
    for (size_t list = 0; list < SRG_QUEUE_LISTS; list++) {
        for (struct srg_queue *queue = queues->lists[list], *next; queue; queue = next) {
            for (struct queue_chunk *chunk = queue->reading, *after; chunk; chunk = after) {
                after = chunk->next == queue->reading ? NULL : chunk->next;
                if (chunk != queue->reading)
                    free(chunk);
            }
            free(queue->reading);
            next = queue->next;
            free(queue);
        }
    }
}

struct srg_queue *srg_queue_of(struct srg_queues *queues, const struct srg_writer *writer)
{
    if (!writer)
        return NULL;
    struct srg_queue *queue = first_in(queues, writer->number % SRG_QUEUE_LISTS);
    while (queue && queue->writer != writer)
        queue = queue->next;
    return queue ? queue : add_queue(queues, writer);
}

/* Runs double while they are used up and halve while they are not, so few ids go unused. */
void srg_queue_catch_up(struct srg_queue *queue)
{
    if (!queue->run_end)
        return;
    bool mostly_used = queue->run_end - queue->last_id < queue->run_length / 2;
    queue->run_length =
        mostly_used ? MIN(2 * queue->run_length, LONGEST_RUN) : queue->run_length / 2;
    queue->run_end = 0;
}

void srg_queue_expire(struct srg_queue *queue, const uint64_t *now_ns)
{
    if (queue->run_end &&
        (now_ns ? *now_ns : statreg_start_time_()) - queue->run_start_ns > RUN_LIFE_NS)
        srg_queue_catch_up(queue);
}

static void reserve_run(struct srg_queue *queue)
{
    /* The locked queue's serves one call, and the user's clock must not run under the lock. */
    queue->run_length = queue->writer ? MAX(queue->run_length, SHORTEST_RUN) : SRG_CALL_RECORDS;
    queue->run_start_ns = queue->writer ? statreg_start_time_() : 0;
    /* W2. */
    queue->last_id = __atomic_fetch_add(&issued_ids.last, queue->run_length, __ATOMIC_SEQ_CST);
    queue->run_end = queue->last_id + queue->run_length;
}

void srg_attempt_begin(struct srg_attempt *attempt, struct srg_queue *queue, bool outrun)
{
    uint64_t state = __atomic_load_n(&queue->state, __ATOMIC_RELAXED);
    if (state & CUT) {
        /* W1. Acquire: pairs with C2, so that W2 follows C1. */
        state = __atomic_and_fetch(&queue->state, ~CUT, __ATOMIC_ACQUIRE);
        srg_queue_catch_up(queue);
    }
    if (!queue->writer || queue->run_end - queue->last_id < SRG_CALL_RECORDS)
        srg_queue_catch_up(queue);
    if (outrun)
        reserve_run(queue);
    statreg_id base =
        queue->run_end ? queue->last_id : __atomic_load_n(&issued_ids.last, __ATOMIC_SEQ_CST);
    *attempt = (struct srg_attempt){queue, state, base, queue->run_end};
}

static void give_room(struct srg_queues *queues, size_t count)
{
    if (count)
        __atomic_fetch_add(&queues->room, count, __ATOMIC_RELAXED);
}

/* Gives at least `needed`, or 0. */
static size_t draw_room(struct srg_queues *queues, size_t needed)
{
    size_t room = __atomic_load_n(&queues->room, __ATOMIC_RELAXED), drawn;
    do {
        if (room < needed)
            return 0;
        drawn = MAX(needed, MIN(room / CREDIT_FRACTION, MOST_CREDIT));
    } while (!__atomic_compare_exchange_n(&queues->room, &room, room - drawn, true,
                                          __ATOMIC_RELAXED, __ATOMIC_RELAXED));
    return drawn;
}

/* False if there was none. */
static bool take_back_credit(struct srg_queues *queues)
{
    size_t credit = 0;
    for (size_t list = 0; list < SRG_QUEUE_LISTS; list++)
        for (struct srg_queue *queue = first_in(queues, list); queue; queue = queue->next)
            if (__atomic_load_n(&queue->state, __ATOMIC_RELAXED) & CREDIT)
                credit += __atomic_fetch_and(&queue->state, ~CREDIT, __ATOMIC_RELAXED) & CREDIT;
    give_room(queues, credit);
    return credit;
}

/* Makes the chunk after the writer's a free one, for the records from `position` on. */
static bool prepare_next_chunk(struct srg_queue *queue, uint64_t position)
{
    struct queue_chunk *next = queue->writing->next;
    uint64_t end = position + CHUNK_RECORDS * ONE_RECORD;
    /* Acquire: pairs with the store in take_call. A head past its end has also read its `next`. */
    uint64_t head = __atomic_load_n(&queue->head, __ATOMIC_ACQUIRE);
    if (next->end != end && (int64_t)(head - next->end) <= 0) {
        struct queue_chunk *added = malloc(sizeof *added);
        if (!added)
            return false;
        added->next = next;
        /* Release: a forked child, which may free the ring, finds it whole. */
        __atomic_store_n(&queue->writing->next, next = added, __ATOMIC_RELEASE);
    }
    next->end = end;
    return true;
}

static bool take_ids(const struct srg_attempt *attempt, size_t count)
{
    statreg_id last = attempt->base;
    attempt->queue->last_id = last + count;
    /* W2. */
    return attempt->reserved_to || !count ||
           __atomic_compare_exchange_n(&issued_ids.last, &last, last + count, false,
                                       __ATOMIC_SEQ_CST, __ATOMIC_RELAXED);
}

/*
 * A waiting record keeps its call's rank in its reserved word: twice the first id, or for a label
 * or a declared entity alone, which takes no id, the odd number before that.
 */
static int append_records(const struct srg_attempt *attempt, const struct statreg_record *records,
                          size_t count, size_t id_count, size_t drawn)
{
    struct srg_queue *queue = attempt->queue;
    struct queue_chunk *chunk = queue->writing;
    uint64_t state = attempt->state, tail = tail_of(state);
    if ((chunk->end - tail) / ONE_RECORD < count && !prepare_next_chunk(queue, chunk->end))
        return -ENOMEM;
    if (!take_ids(attempt, id_count))
        return SRG_OUTRUN;
    for (size_t i = 0; i < count; i++, tail += ONE_RECORD) {
        if (tail == chunk->end)
            chunk = chunk->next;
        struct statreg_record *to = &chunk->records[index_of(tail)];
        *to = records[i];
        to->reserved[0] = 2 * attempt->base + (id_count ? 2 : 1);
    }
    /* W4. Release: pairs with C2. */
    if (!__atomic_compare_exchange_n(&queue->state, &state,
                                     tail | ((state & CREDIT) + drawn - count), false,
                                     __ATOMIC_RELEASE, __ATOMIC_RELAXED))
        return SRG_CUT_OFF;
    queue->writing = chunk;
    return 0;
}

int srg_attempt_end(struct srg_queues *queues, const struct srg_attempt *attempt,
                    const struct statreg_record *records, size_t count, size_t id_count)
{
    if (!queues->keep_records)
        return take_ids(attempt, id_count) ? 0 : SRG_OUTRUN;
    size_t credit = attempt->state & CREDIT, drawn = 0;
    if (credit < count && !(drawn = draw_room(queues, count - credit)))
        return take_back_credit(queues) || credit ? SRG_CUT_OFF : -ENOBUFS;
    int result = append_records(attempt, records, count, id_count, drawn);
    if (result)
        give_room(queues, drawn);
    return result;
}

static const struct statreg_record *at_head(const struct srg_queue *queue, uint64_t head)
{
    size_t index = index_of(head);
    return &(index ? queue->reading : queue->reading->next)->records[index];
}

static uint64_t rank_of(const struct srg_queue *queue)
{
    return at_head(queue, queue->head)->reserved[0];
}

/* Of two skew heaps, with the lowest rank on top. */
static struct srg_queue *meld(struct srg_queue *a, struct srg_queue *b)
{
    struct srg_queue *top, **link = &top;
    while (a && b) {
        struct srg_queue *lower = rank_of(a) < rank_of(b) ? a : b;
        b = lower == a ? b : a;
        a = lower->right;
        lower->right = lower->left;
        *link = lower;
        link = &lower->left;
    }
    *link = a ? a : b;
    return top;
}

static void push_if_due(struct srg_queues *queues, struct srg_queue *queue)
{
    queue->left = queue->right = NULL;
    if (queue->head != queue->cut_tail && rank_of(queue) <= queues->last_rank)
        queues->heap = meld(queues->heap, queue);
}

size_t srg_queues_cut(struct srg_queues *queues)
{
    size_t count = 0;
    queues->heap = NULL;
    /* C1. */
    queues->last_rank = 2 * __atomic_load_n(&issued_ids.last, __ATOMIC_SEQ_CST) + 1;
    for (size_t list = 0; list < SRG_QUEUE_LISTS && queues->keep_records; list++) {
        for (struct srg_queue *queue = first_in(queues, list); queue; queue = queue->next) {
            /* C2. Acquire: pairs with W4. Release: pairs with W1. */
            queue->cut_tail = tail_of(__atomic_fetch_or(&queue->state, CUT, __ATOMIC_ACQ_REL));
            count += (queue->cut_tail - queue->head) / ONE_RECORD;
            push_if_due(queues, queue);
        }
    }
    return count;
}

static void take_call(struct srg_queue *queue, struct srg_records *out)
{
    uint64_t head = queue->head, rank = rank_of(queue);
    do {
        out->items[out->count] = *at_head(queue, head);
        out->items[out->count++].reserved[0] = 0;
        if (index_of(head) == 0)
            queue->reading = queue->reading->next;
        head += ONE_RECORD;
    } while (rank % 2 == 0 && head != queue->cut_tail && at_head(queue, head)->reserved[0] == rank);
    /* Release: pairs with the load in prepare_next_chunk. */
    __atomic_store_n(&queue->head, head, __ATOMIC_RELEASE);
}

bool srg_queues_take(struct srg_queues *queues, struct srg_records *out)
{
    for (struct srg_queue *queue;
         (queue = queues->heap) && out->room - out->count >= SRG_CALL_RECORDS;) {
        queues->heap = meld(queue->left, queue->right);
        take_call(queue, out);
        push_if_due(queues, queue);
    }
    give_room(queues, out->count);
    return out->count;
}
