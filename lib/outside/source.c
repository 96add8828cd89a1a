#include "outside/source.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/array.h"
#include "base/error.h"
#include "base/utf8.h"
#include "live/card.h"
#include "live/file.h"
#include "os/growing_file.h"
#include "os/memory.h"
#include "os/proc.h"
#include "os/system.h"

enum {
    LEAST_LANE_SIZE = 4096
};

static int refuse_live_file(const char *path, int error, const char *cause)
{
    return SRG_FAIL_WITH(error, "%.160s: %s", path, cause);
}

int srg_source_damaged(const statreg_live *live)
{
    return refuse_live_file(live->path, -EBADMSG, "the live file is damaged");
}

static void find_size(statreg_live *live)
{
    struct stat status;
    live->size = fstat(live->fd, &status) == 0 ? MIN((size_t)status.st_size, live->span) : 0;
}

static bool lies_within(uint64_t offset, size_t size, size_t end)
{
    return offset <= end && size <= end - offset;
}

const void *srg_source_at(statreg_live *live, const void *address, size_t size)
{
    uint64_t offset = (uintptr_t)address - live->base;
    if (!address || (offset >= SRG_LIVE_SPAN && SRG_LOAD(live->header->incomplete)))
        return NULL;
    bool was_given_out =
        offset % 8 == 0 && lies_within(offset, size, SRG_LOAD(live->header->extent));
    if (was_given_out && !lies_within(offset, size, live->size))
        find_size(live);
    if (was_given_out && lies_within(offset, size, live->size))
        return (const char *)live->header + offset;
    /* Private memory can lie anywhere past a file that could not have its whole span. */
    live->damaged |= was_given_out || !SRG_LOAD(live->header->incomplete);
    return NULL;
}

/* `from` may change, so each byte is read once. */
static size_t copy_text(char *to, const volatile char *from, size_t most)
{
    size_t length = 0;
    while (length < most && (to[length] = from[length]))
        length++;
    to[length] = '\0';
    for (char *at = to; *at;) {
        size_t size = srg_utf8_decode(at, &(uint32_t){0});
        if (!size)
            *at = '?';
        at += size ? size : 1;
    }
    return length;
}

size_t srg_source_text(statreg_live *live, const void *address, char text[STATREG_MAX_KEY + 1])
{
    const char *from = srg_source_at(live, address, 1);
    size_t left = from ? live->size - (size_t)(from - (const char *)live->header) : 0;
    return copy_text(text, from, MIN(left, STATREG_MAX_KEY));
}

void srg_source_chain(statreg_live *live, struct srg_list *list, const void *first, size_t size,
                      size_t offset)
{
    list->count = 0;
    for (const char *item = srg_source_at(live, first, size); item;
         item = srg_source_at(live, SRG_LOAD(*(void *const *)(item + offset)), size)) {
        /* In a cycle, some item is the one from half as far along. */
        live->damaged |= list->count && item == list->items[list->count / 2];
        live->out_of_memory |= !srg_grow(&list->items, &list->room, list->count + 1, sizeof item);
        if (live->damaged || live->out_of_memory)
            return;
        list->items[list->count++] = item;
    }
}

static int check_header(statreg_live *live)
{
    struct srg_live_header header = {0};
    ssize_t size = pread(live->fd, &header, sizeof header, 0);
    if (size < 0)
        return refuse_live_file(live->path, -errno, strerror(errno));
    const char *suffix = strrchr(live->path, '.');
    bool is_blank = header.magic == 0 && suffix && strcmp(suffix, STATREG_LIVE_SUFFIX) == 0;
    if (live->is_stub || (live->is_stub = is_blank && size == 1 && !live->header))
        return 0;
    if (is_blank)
        return refuse_live_file(live->path, -ENODATA,
                                "the live file is empty, or is still being made");
    if (header.magic == __builtin_bswap64(SRG_LIVE_MAGIC))
        return refuse_live_file(live->path, -ENOTSUP, "the live file is of another byte order");
    if (header.magic != SRG_LIVE_MAGIC)
        return refuse_live_file(live->path, -EMEDIUMTYPE, "it is not a live file");
    if (header.version > SRG_LIVE_VERSION)
        return refuse_live_file(live->path, -ENOTSUP, "the live file is of a newer version");
    find_size(live);
    if ((size_t)size < sizeof header || header.extent > live->size)
        return refuse_live_file(live->path, -EBADMSG, "the live file is cut short");
    live->base = header.base;
    copy_text(live->command, header.command, sizeof live->command - 1);
    return header.version == SRG_LIVE_VERSION && header.base % 64 == 0 ? 0
                                                                       : srg_source_damaged(live);
}

/* A stub reads as an incomplete file with nothing in it. */
static int map_for_stub(statreg_live *live)
{
    struct srg_live_header *header = srg_map(live->size = live->span = sizeof *header);
    if (!(live->header = header))
        return srg_no_memory();
    const char *slash = strrchr(live->path, '/');
    struct stat status;
    header->pid = strtol(slash ? slash + 1 : live->path, NULL, 10);
    if (fstat(live->fd, &status) == 0)
        header->start_ns = (int64_t)((uint64_t)status.st_mtime * 1000000000);
    header->incomplete = 1;
    return 0;
}

/* All that the file can grow to, if there is address space for that. */
static int map(statreg_live *live)
{
    void *memory;
    while ((memory = mmap(NULL, live->span, PROT_READ, MAP_SHARED, live->fd, 0)) == MAP_FAILED) {
        if (errno != ENOMEM || live->span / 2 < live->size)
            return refuse_live_file(live->path, -errno, strerror(errno));
        live->span /= 2;
    }
    live->header = memory;
    return 0;
}

/* Every key is looked for in every lane, so a file may not claim more than it has room for. */
static void list_lanes(statreg_live *live)
{
    struct srg_list *lanes = &live->lanes;
    live->newest_lane = SRG_LOAD(live->header->lanes.next);
    srg_source_chain(live, lanes, live->newest_lane, sizeof(struct srg_lane), 0);
    size_t kept = 0;
    for (size_t i = 0; i < lanes->count; i++) {
        const struct srg_lane *lane = lanes->items[i];
        if ((uintptr_t)lanes->items[i] % _Alignof(struct srg_lane))
            live->damaged = true;
        else if (srg_source_at(live, srg_words_array(&lane->words), 0))
            lanes->items[kept++] = lane;
    }
    live->damaged |= kept > live->size / LEAST_LANE_SIZE;
    lanes->count = live->damaged ? 0 : kept;
    if (live->damaged)
        live->newest_lane = NULL; /* so that the next attempt finds the damage too */
}

void srg_source_refresh_lanes(statreg_live *live)
{
    if (SRG_LOAD(live->header->lanes.next) != live->newest_lane)
        list_lanes(live);
}

int srg_source_begin(statreg_live *live)
{
    if (!live)
        return srg_fail(-EFAULT, "the live file is NULL");
    int error = check_header(live);
    if (error || (!live->header && (error = live->is_stub ? map_for_stub(live) : map(live))))
        return error;
    live->damaged = live->out_of_memory = false;
    srg_bus_guard_begin(&live->guard, live->header, live->span);
    list_lanes(live);
    return live->damaged || live->out_of_memory ? srg_source_end(live, 0) : 0;
}

int srg_source_end(statreg_live *live, int error)
{
    srg_bus_guard_end(&live->guard);
    if (live->guard.tripped) {
        live->guard.tripped = 0;
        munmap((void *)live->header, live->span);
        live->header = NULL;
        live->mappings_lost++;
        return refuse_live_file(live->path, -EBADMSG,
                                "the live file was cut short while it was being read");
    }
    return live->out_of_memory       ? srg_no_memory()
           : live->damaged && !error ? srg_source_damaged(live)
                                     : error;
}

static int open_live_file(statreg_live *live, const char *path)
{
    struct stat status;
    /* Opening a device or a FIFO could block, or take what is meant for another reader. */
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return refuse_live_file(live->path, -EMEDIUMTYPE, "it is not a live file");
    if ((live->fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC)) < 0)
        return refuse_live_file(live->path, -errno, strerror(errno));
    return check_header(live);
}

/* `name` is for messages. */
static statreg_live *open_as(const char *path, const char *name)
{
    statreg_live *live = calloc(1, sizeof *live + strlen(name) + 1);
    if (!live) {
        srg_no_memory();
        return NULL;
    }
    memcpy(live->path, name, strlen(name));
    live->fd = -1;
    live->span = SRG_LIVE_SPAN;
    if (open_live_file(live, path) == 0)
        return live;
    statreg_live_close(live);
    return NULL;
}

statreg_live *statreg_live_open(const char *path)
{
    if (!path)
        srg_fail(-EFAULT, "the path is NULL");
    return path ? open_as(path, path) : NULL;
}

statreg_live *statreg_live_open_process(int pid)
{
    char *name, *path;
    const char *hint = srg_live_directory();
    int error = srg_proc_find_mapping(pid, hint ? hint : srg_trusted_getenv("STATREG_LIVE"),
                                      STATREG_LIVE_SUFFIX, &name, &path);
    if (error)
        srg_explain_with(error, "process %d: %s", pid, strerror(-error));
    else if (!name)
        srg_explain_with(-ENOENT, "process %d has no live file%s", pid,
                         STATREG_TUNED_
                             ? "; start it with STATREG_LIVE=DIR, where DIR exists and is writable"
                             : " in the directory that STATREG_LIVE names here");
    statreg_live *live = name ? open_as(path ? path : name, name) : NULL;
    if (live)
        live->asked_pid = pid;
    free(name);
    free(path);
    return live;
}

void statreg_live_close(statreg_live *live)
{
    if (!live)
        return;
    if (live->header)
        munmap((void *)live->header, live->span);
    if (live->fd >= 0)
        close(live->fd);
    if (live->plan)
        live->free_plan(live->plan);
    free(live->scratch);
    free(live->lanes.items);
    free(live->cards.items);
    free(live);
}

int statreg_live_get_info(statreg_live *live, struct statreg_live_info *info)
{
    int error = info ? srg_source_begin(live) : srg_fail(-EFAULT, "the result is NULL");
    if (error)
        return error;
    struct statreg_live_info found = {
        .path = live->path,
        .command = live->command,
        .pid = (int)SRG_LOAD(live->header->pid),
        .start_ns = SRG_LOAD(live->header->start_ns),
        .alive = srg_growing_file_is_held(live->fd),
        .incomplete = SRG_LOAD(live->header->incomplete),
    };
    srg_source_chain(live, &live->cards, SRG_LOAD(live->header->cards.next),
                     sizeof(struct srg_card), 0);
    for (size_t i = 0; i < live->cards.count; i++)
        found.keys += SRG_LOAD(((const struct srg_card *)live->cards.items[i])->figures) != NULL;
    if (!(error = srg_source_end(live, 0)))
        *info = found;
    return error;
}
