/*
 * The file is mapped once, far beyond its end, and handed out from the front. A store to a page
 * that the file system cannot back is a SIGBUS, so each page is reserved before it is used. The
 * mapping keeps the file open, and so keeps the lock that tells readers that the process is alive.
 *
 * A child must not write to its parent's pages, so a fork copies those that it needs. Its own file
 * is made when it first records, which a child that only calls exec never does.
 */
#include "live/file.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <statreg/live.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/error.h"
#include "base/tsan.h"
#include "os/clock.h"
#include "os/growing_file.h"
#include "os/memory.h"
#include "os/system.h"

#pragma weak statreg_choose_live_directory

enum {
    LEAST_SPAN = 16 << 20,
    LEAST_EXTENT = 32 << 10,
    MOST_EXTENTS = 128, /* each is a quarter of all before it, so these fill any span */
};

struct srg_live_header *srg_live;

static char live_directory[PATH_MAX];
static struct srg_growing_file live_file;
static size_t live_span, live_used;
static int live_failure;

/* Not 0 while a forked child is asleep, with no file yet. */
uint64_t statreg_live_gate_;

static pthread_mutex_t live_file_lock = PTHREAD_MUTEX_INITIALIZER;
static struct live_extent {
    size_t offset, size;
} live_inherited[MOST_EXTENTS];
static size_t inherited_count, inherited_size;

static char *childs_copy;
static size_t childs_size;
static bool has_second_view; /* of a sleeping child's pages, at childs_copy */

static size_t in_pages(size_t size)
{
    size_t page = (size_t)getpagesize();
    return (size + page - 1) / page * page;
}

void srg_live_fail(int error)
{
    __atomic_store_n(&live_failure, error, __ATOMIC_RELAXED);
    if (srg_live)
        __atomic_store_n(&srg_live->incomplete, 1, __ATOMIC_RELAXED);
}

/* Word by word, since other threads may be changing slots, gauges and timers. */
SRG_READS_LIVE_WORDS static void copy_inherited(void *to, const volatile void *from)
{
    for (size_t i = 0; i < inherited_count; i++)
        for (size_t at = live_inherited[i].offset / 8, end = at + live_inherited[i].size / 8;
             at < end; at++)
            ((uint64_t *)to)[at] = ((const volatile uint64_t *)from)[at];
}

/* Makes the file, with room for the inherited pages, and maps it anywhere. NULL on failure. */
static struct srg_live_header *create_live_file(void)
{
    void *memory = MAP_FAILED;
    int error = srg_growing_file_create(&live_file, live_directory, STATREG_LIVE_SUFFIX, live_used);
    for (size_t i = 0; !error && i < inherited_count; i++)
        error = srg_growing_file_reserve(&live_file, NULL, live_inherited[i].offset,
                                         live_inherited[i].size);
    while (!error && (memory = srg_growing_file_map(&live_file, live_span)) == MAP_FAILED)
        error = srg_live || (live_span /= 2) < LEAST_SPAN ? -errno : 0;
    if (!error)
        return memory;
    srg_growing_file_leave_stub(&live_file);
    srg_live_fail(error);
    return NULL;
}

static void sign(void)
{
    srg_live->pid = getpid();
    srg_live->extent = live_used;
    /* Release: pairs with a reader's first load. */
    __atomic_store_n(&srg_live->magic, SRG_LIVE_MAGIC, __ATOMIC_RELEASE);
}

void srg_live_start(void)
{
    SRG_KEEP_ERRORS;
    const char *chosen = srg_trusted_getenv("STATREG_LIVE");
    if (statreg_choose_live_directory)
        chosen = statreg_choose_live_directory(chosen && *chosen ? chosen : NULL);
    if (!chosen || !*chosen)
        return;
    if (!realpath(chosen, live_directory)) {
        srg_live_fail(-errno);
        return;
    }
    live_span = SRG_LIVE_SPAN;
    live_used = in_pages(sizeof *srg_live);
    live_inherited[inherited_count++] = (struct live_extent){0, live_used};
    if (!(srg_live = create_live_file()))
        return;
    srg_live->version = SRG_LIVE_VERSION;
    srg_live->base = (uintptr_t)srg_live;
    srg_live->start_ns = srg_wall_ns();
    strncpy(srg_live->command, srg_program_name(), sizeof srg_live->command - 1);
    srg_clock_show_terms(&srg_live->clock.scale, &srg_live->clock.offset,
                         &srg_live->clock.raw_lead);
    sign();
}

const char *srg_live_directory(void)
{
    return *live_directory ? live_directory : NULL;
}

int srg_live_state(void)
{
    int error = __atomic_load_n(&live_failure, __ATOMIC_RELAXED);
    return error ? error : srg_live != NULL;
}

/*
 * Slots need no lane, so other threads may be adding to them. `old` is a second view of the pages
 * that the file has replaced, and shows what they added after the copy was made.
 */
static void add_latecomers(const uint64_t *old, const uint64_t *copied)
{
    for (size_t i = 0; i < inherited_count; i++)
        for (size_t at = live_inherited[i].offset / 8, end = at + live_inherited[i].size / 8;
             at < end; at++)
            if (old[at] != copied[at])
                __atomic_fetch_add((uint64_t *)srg_live + at, old[at] - copied[at],
                                   __ATOMIC_RELAXED);
}

static void move_to_file(void)
{
    void *copied = srg_map(childs_size), *mapped = NULL;
    if (!copied || !childs_copy)
        srg_live_fail(-ENOMEM);
    else
        mapped = create_live_file();
    if (mapped) {
        copy_inherited(copied, srg_live);
        copy_inherited(mapped, copied);
        if (srg_growing_file_move(&live_file, mapped, live_span, srg_live)) {
            if (has_second_view)
                add_latecomers((const uint64_t *)childs_copy, copied);
            sign();
        } else {
            srg_live_fail(-errno);
            srg_unmap(mapped, live_span);
            srg_growing_file_remove(&live_file);
        }
    }
    if (copied)
        srg_unmap(copied, childs_size);
    if (childs_copy)
        srg_unmap(childs_copy, childs_size);
}

void srg_live_wake(void)
{
    /* Acquire: pairs with the store below. */
    if (!__atomic_load_n(&statreg_live_gate_, __ATOMIC_ACQUIRE))
        return;
    SRG_KEEP_ERRORS;
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    srg_live_lock();
    if (statreg_live_gate_)
        move_to_file();
    __atomic_store_n(&statreg_live_gate_, 0, __ATOMIC_RELEASE);
    srg_live_unlock();
    pthread_setcancelstate(cancel_state, NULL);
}

void srg_live_get_random(uint64_t *bits)
{
    srg_live_wake();
    if (srg_live && live_file.exists)
        *bits = live_file.random;
}

bool srg_live_holds(const void *memory)
{
    return srg_live && (uintptr_t)memory - (uintptr_t)srg_live < live_span;
}

void *srg_live_take(size_t size)
{
    if (!srg_live || !live_file.exists)
        return NULL;
    size = in_pages(size);
    size_t at = __atomic_load_n(&live_used, __ATOMIC_RELAXED);
    /* The pages are claimed last, so that a failure uses none. Reserving them twice is harmless. */
    do {
        int error = size > live_span - at
                        ? -EFBIG
                        : srg_growing_file_reserve(&live_file, (char *)srg_live + at, at, size);
        if (error) {
            srg_live_fail(error);
            return NULL;
        }
    } while (!__atomic_compare_exchange_n(&live_used, &at, at + size, false, __ATOMIC_RELAXED,
                                          __ATOMIC_RELAXED));
    uint64_t extent = __atomic_load_n(&srg_live->extent, __ATOMIC_RELAXED);
    while (extent < at + size &&
           !__atomic_compare_exchange_n(&srg_live->extent, &extent, at + size, true,
                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        continue;
    return (char *)srg_live + at;
}

void *srg_live_map(size_t size)
{
    srg_live_wake();
    void *memory = srg_live_take(size);
    return memory ? memory : srg_map(size);
}

void srg_live_unmap(void *memory, size_t size)
{
    SRG_KEEP_ERRNO;
    if (srg_live_holds(memory))
        srg_remove_pages(memory, in_pages(size));
    else
        srg_unmap(memory, size);
}

void srg_live_list(struct srg_live_link *list, struct srg_live_link *item)
{
    /* Release: pairs with a reader's load of the head. */
    while (srg_live_holds(item) &&
           !__atomic_compare_exchange_n(&list->next, &item->next, item, true, __ATOMIC_RELEASE,
                                        __ATOMIC_RELAXED))
        continue;
}

void srg_live_lock(void)
{
    pthread_mutex_lock(&live_file_lock);
}

void srg_live_unlock(void)
{
    pthread_mutex_unlock(&live_file_lock);
}

void *srg_live_take_inherited(size_t *size)
{
    *size = in_pages(MAX(MAX(*size, LEAST_EXTENT), inherited_size / 4));
    char *memory = inherited_count < MOST_EXTENTS ? srg_live_take(*size) : NULL;
    if (memory) {
        live_inherited[inherited_count++] =
            (struct live_extent){(size_t)(memory - (char *)srg_live), *size};
        inherited_size += *size;
    }
    return memory;
}

/* Shared, so that the child can have two views of it. */
static void copy_for_child(void)
{
    childs_size =
        live_inherited[inherited_count - 1].offset + live_inherited[inherited_count - 1].size;
    childs_copy = mmap(NULL, childs_size, PROT_READ | PROT_WRITE,
                       MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (childs_copy == MAP_FAILED)
        childs_copy = NULL;
    else
        copy_inherited(childs_copy, srg_live);
}

/* A child that is still asleep needs its second view again after it has forked. */
static char *own_copy;
static size_t own_size;

void srg_live_before_fork(void)
{
    srg_live_lock();
    own_copy = childs_copy;
    own_size = childs_size;
    copy_for_child();
}

void srg_live_in_parent(void)
{
    if (childs_copy)
        srg_unmap(childs_copy, childs_size);
    childs_copy = own_copy;
    childs_size = own_size;
    srg_live_unlock();
}

void srg_live_in_child(void)
{
    if (statreg_live_gate_ && own_copy)
        srg_unmap(own_copy, own_size);
    /* Without address space for a copy, it gives up the room that its file could have grown into.
     */
    if (!childs_copy) {
        srg_unmap((char *)srg_live + childs_size, live_span - childs_size);
        live_span = childs_size;
        copy_for_child();
    }
    srg_growing_file_forget(&live_file);
    if (childs_copy) {
        (void)mmap(srg_live, live_span, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
        has_second_view = srg_map_again(childs_copy, childs_size, srg_live);
        if (!has_second_view) { /* as under Valgrind or an emulator */
            mprotect(srg_live, childs_size, PROT_READ | PROT_WRITE);
            copy_inherited(srg_live, childs_copy);
        }
        srg_live->magic = 0;
        srg_live->lanes.next = srg_live->rings.next = srg_live->holds.next = NULL;
        srg_live->start_ns = srg_wall_ns();
    }
    live_used = childs_size;
    statreg_live_gate_ = 1;
    srg_live_unlock();
}
