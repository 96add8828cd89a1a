/* Another process's live file. Nothing in it is trusted, and any of it may change at any time. */
#ifndef SRG_OUTSIDE_SOURCE_H
#define SRG_OUTSIDE_SOURCE_H

#include <statreg/live.h>

#include "lane/lane.h"
#include "os/bus.h"

/* Every load from the file is an acquire, since each must follow the one before. */
#define SRG_LOAD(word) __atomic_load_n(&(word), __ATOMIC_ACQUIRE)

struct srg_list {
    const void **items;
    size_t count, room;
};

struct statreg_live {
    int fd;
    const struct srg_live_header *header;
    size_t span, size; /* what is mapped, and how much of that the file had when last asked */
    uint64_t base;
    uint64_t mappings_lost; /* to truncation, and with each all pointers into it */
    struct srg_bus_guard guard;
    int asked_pid, writer_pid; /* in the reader's namespace; each is 0 while unknown */

    /* During a call. */
    bool damaged; /* a pointer has led nowhere */
    bool out_of_memory;
    bool is_stub;
    size_t described; /* the bytes of the descriptions that have been accepted */
    struct srg_list lanes, cards;
    const void *newest_lane; /* the writer's address, when they were listed */

    struct srg_scratch *scratch;
    struct srg_plan *plan;
    void (*free_plan)(struct srg_plan *plan);
    char command[sizeof((struct srg_live_header *)0)->command];
    char path[];
};

/* Checks the header and lists the lanes. If it works, end the call with srg_source_end. */
int srg_source_begin(statreg_live *live);
/* Lists them again if there is a new one. */
void srg_source_refresh_lanes(statreg_live *live);
/* Gives `error`, unless there is a worse one. */
int srg_source_end(statreg_live *live, int error);
int srg_source_damaged(const statreg_live *live);

/*
 * Where the `size` bytes are that the writer has at `address`. NULL if that is NULL or not in the
 * file, which counts as damage unless the writer has had to use private memory.
 */
const void *srg_source_at(statreg_live *live, const void *address, size_t size);
#define SRG_FOLLOW(live, pointer) \
    ((const __typeof__(*(pointer)) *)srg_source_at(live, SRG_LOAD(pointer), sizeof *(pointer)))

/* Copies text that ends within STATREG_MAX_KEY, with '?' for what is not UTF-8. "" if it is NULL.
 */
size_t srg_source_text(statreg_live *live, const void *address, char text[STATREG_MAX_KEY + 1]);

/* Replaces `list` with a chain of items of that size, each of which has the next at `offset`. */
void srg_source_chain(statreg_live *live, struct srg_list *list, const void *first, size_t size,
                      size_t offset);

#endif
