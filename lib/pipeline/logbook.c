#include "pipeline/logbook.h"

#include <ck_queue.h>
#include <pthread.h>
#include <statreg/registry.h>
#include <stdlib.h>

#include "base/error.h"
#include "os/fork.h"
#include "pipeline/describe.h"
#include "pipeline/pipeline.h"
#include "registry/drop.h"

enum {
    MOST_LOGBOOK_BYTES = 16 << 20
};

struct freed_pipeline {
    CK_STAILQ_ENTRY(freed_pipeline) link;
    size_t size;
    char description[];
};

struct srg_logbook {
    CK_LIST_ENTRY(srg_logbook) link;
    CK_STAILQ_HEAD(freed_pipelines, freed_pipeline) freed; /* oldest first */
    uint64_t given, forgotten;
    size_t bytes;
};

/* Over both lists and every logbook. */
static pthread_mutex_t logbook_lock = PTHREAD_MUTEX_INITIALIZER;
static CK_LIST_HEAD(pipeline_list, statreg_pipeline) listed_pipelines;
static CK_LIST_HEAD(logbook_list, srg_logbook) open_logbooks;

static void lock_logbooks(void)
{
    pthread_mutex_lock(&logbook_lock);
}

static void unlock_logbooks(void)
{
    pthread_mutex_unlock(&logbook_lock);
}

static void leave_logbooks_to_parent(void)
{
    CK_LIST_INIT(&open_logbooks);
    unlock_logbooks();
}

/* A constructor, so that no fork finds it half done; but the program's own may run first. */
__attribute__((constructor(101))) static void hold_logbooks_across_forks(void)
{
    static const struct srg_fork_hooks hooks = {lock_logbooks, unlock_logbooks,
                                                leave_logbooks_to_parent};
    srg_on_fork(SRG_FORK_LOGBOOKS, &hooks);
}

void srg_list_pipeline(statreg_pipeline *pipeline)
{
    hold_logbooks_across_forks();
    lock_logbooks();
    CK_LIST_INSERT_HEAD(&listed_pipelines, pipeline, link);
    pipeline->is_listed = true;
    unlock_logbooks();
}

static bool keep_description(struct srg_logbook *logbook, statreg_pipeline *pipeline)
{
    struct srg_output text;

    if (logbook->bytes >= MOST_LOGBOOK_BYTES)
        return false;
    srg_output_start(&text, NULL);
    srg_describe_pipeline(&text, pipeline);
    size_t size = srg_output_size(&text);
    struct freed_pipeline *freed = text.error ? NULL : malloc(sizeof *freed + size);
    if (freed) {
        freed->size = size;
        memcpy(freed->description, text.start, size);
        CK_STAILQ_INSERT_TAIL(&logbook->freed, freed, link);
        logbook->given++;
        logbook->bytes += size;
    }
    srg_output_free(&text);
    return freed;
}

void srg_unlist_pipeline(statreg_pipeline *pipeline)
{
    if (!pipeline->is_listed)
        return;
    SRG_KEEP_ERRORS;
    lock_logbooks();
    CK_LIST_REMOVE(pipeline, link);
    for (struct srg_logbook *each = CK_LIST_FIRST(&open_logbooks); each;
         each = CK_LIST_NEXT(each, link))
        if (!keep_description(each, pipeline))
            srg_drop(statreg_global(), SRG_DROP_DECLARATION, 1);
    unlock_logbooks();
}

struct srg_logbook *srg_logbook_new(void)
{
    struct srg_logbook *logbook = calloc(1, sizeof *logbook);
    if (!logbook) {
        srg_no_memory();
        return NULL;
    }
    CK_STAILQ_INIT(&logbook->freed);
    hold_logbooks_across_forks();
    lock_logbooks();
    CK_LIST_INSERT_HEAD(&open_logbooks, logbook, link);
    unlock_logbooks();
    return logbook;
}

void srg_logbook_free(struct srg_logbook *logbook)
{
    if (!logbook)
        return;
    lock_logbooks();
    CK_LIST_REMOVE(logbook, link);
    unlock_logbooks();
    srg_logbook_forget(logbook, logbook->given);
    free(logbook);
}

uint64_t srg_logbook_count(const struct srg_logbook *logbook)
{
    lock_logbooks();
    uint64_t count = logbook->given;
    unlock_logbooks();
    return count;
}

void srg_logbook_forget(struct srg_logbook *logbook, uint64_t count)
{
    lock_logbooks();
    for (; logbook->forgotten < count; logbook->forgotten++) {
        struct freed_pipeline *oldest = CK_STAILQ_FIRST(&logbook->freed);
        CK_STAILQ_REMOVE_HEAD(&logbook->freed, link);
        logbook->bytes -= oldest->size;
        free(oldest);
    }
    unlock_logbooks();
}

void srg_logbook_write(const struct srg_logbook *logbook, struct srg_output *out)
{
    lock_logbooks();
    for (const struct freed_pipeline *each = CK_STAILQ_FIRST(&logbook->freed); each;
         each = CK_STAILQ_NEXT(each, link))
        srg_put_bytes(out, each->description, each->size);
    for (statreg_pipeline *each = CK_LIST_FIRST(&listed_pipelines); each && !out->error;
         each = CK_LIST_NEXT(each, link))
        srg_describe_pipeline(out, each);
    unlock_logbooks();
}
