/*
 * A correct program for ThreadSanitizer, whose threads share nothing but the library. Each part
 * runs alone, so that the locks of one cannot hide a hand-off that another fails to show.
 */
#include <pthread.h>
#include <sched.h>
#include <statreg/statreg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    THREADS = 4,
    ROUNDS = 300,
};

STAT_GROUP(work, STAT_EXPORTED(runs), STAT_AVG_EXPORTED(size));

static statreg_family *family;
static statreg_detailed detailed;
static statreg_snapshot *snapshots[THREADS];
static statreg_timeline *timeline;
static int unguarded;

static void require(bool condition)
{
    if (!condition)
        abort();
}

static void write_out(const statreg_snapshot *snapshot)
{
    FILE *file = fopen("/dev/null", "w");
    require(file && statreg_snapshot_write(snapshot, STATREG_PROMETHEUS, file) == 0);
    fclose(file);
}

static void publish(int thread, unsigned flags)
{
    require(statreg_publish(statreg_global(), snapshots[thread], flags) == 0);
}

static void by_name(int thread, const char *name)
{
    (void)thread;
    require(statreg_add(statreg_global(), name, 1) == 0);
}

static void regions(int thread, const char *name)
{
    statreg_region_record(statreg_region_named(statreg_global(), name), thread);
}

static void members(int thread, const char *name)
{
    statreg_counter_add(statreg_counter_in(family, &name), thread);
}

static void churn(int thread, const char *name)
{
    statreg_gauge gauge;
    require(statreg_gauge_open(&gauge, statreg_global(), name,
                               &(struct statreg_options){.help = name}) == 0);
    sched_yield();
    statreg_gauge_set(&gauge, thread);
    statreg_release(&gauge.handle);
    if (thread == 0)
        publish(thread, STATREG_RESET);
}

static void groups(int thread, const char *name)
{
    struct work stats;
    require(work_init(&stats, name) == 0);
    STAT_EVENT(stats, size, thread);
    work_release(&stats);
}

static void catalogs(int thread, const char *name)
{
    statreg_counter counter;
    require(statreg_counter_open(&counter, statreg_global(), name,
                                 &(struct statreg_options){.help = name}) == 0);
    statreg_release(&counter.handle);
    publish(thread, STATREG_RESET);
    sched_yield();
    write_out(snapshots[thread]);
}

/* The snapshots share the keys of a registry that is gone, and the last to go frees them. */
static void last_holder(int thread, const char *name)
{
    (void)name;
    struct statreg_stat stat;
    if (snapshots[thread])
        require(statreg_snapshot_at(snapshots[thread], 0, &stat) == 0 && stat.key[0] == 'k');
    statreg_snapshot_free(snapshots[thread]);
    snapshots[thread] = NULL;
}

static void make_snapshots(void)
{
    statreg_registry *registry = statreg_registry_new();
    require(statreg_add(registry, "key", 1) == 0);
    for (int i = 0; i < THREADS; i++)
        require(statreg_publish(registry, snapshots[i] = statreg_snapshot_new(), 0) == 0);
    statreg_registry_free(registry);
}

static void details(int thread, const char *name)
{
    static char texts[ROUNDS][16];
    static const char *names[ROUNDS];
    static size_t count;
    if (thread == 0) {
        names[count] = memcpy(texts[count], name, strlen(name) + 1);
        require(statreg_set_details(&detailed, names, ++count) == 0);
    } else {
        require(statreg_set_details(&detailed, (const char *[]){"name0"}, 1) == 0);
    }
}

static void capture(void)
{
    statreg_capture *events = statreg_capture_new();
    require(statreg_capture_take(events) == 0);
    for (size_t i = 0; i < statreg_capture_count(events); i++) {
        const struct statreg_event *event = statreg_capture_at(events, i);
        require(event->name[0] == 'n' && (!event->track || event->track[0] == 't'));
    }
    statreg_capture_free(events);
}

static void events(int thread, const char *name)
{
    char track[32];
    snprintf(track, sizeof track, "thread of %s", name);
    if (thread == 0) {
        capture();
    } else {
        require(statreg_trace_name_thread(track) == 0);
        statreg_trace_instant(name);
    }
}

static void scopes(int thread, const char *name)
{
    if (thread == 0) {
        capture();
    } else {
        statreg_scope_begin(name);
        statreg_scope_end(name);
    }
}

static int read_labels(void *context, const struct statreg_record *records, size_t count)
{
    (void)context;
    for (size_t i = 0; i < count; i++)
        require(records[i].type != STATREG_RECORD_LABEL || records[i].text[0]);
    return 0;
}

static void timelines(int thread, const char *name)
{
    if (thread == 0)
        require(statreg_timeline_commit(timeline) == 0);
    else
        require(statreg_timeline_event(timeline, statreg_timeline_entity(timeline), name));
}

/* The one part that is wrong, to show that the sanitizer is awake. */
static void race(int thread, const char *name)
{
    (void)name;
    *(volatile int *)&unguarded = thread;
}

#define PART(name)  \
    {               \
#name, name \
    }

static const struct part {
    const char *name;
    void (*step)(int thread, const char *name);
} parts[] = {PART(by_name), PART(regions),   PART(members),     PART(churn),
             PART(groups),  PART(catalogs),  PART(details),     PART(events),
             PART(scopes),  PART(timelines), PART(last_holder), PART(race)},
  *part = parts;

static void *run(void *number)
{
    static int steps;
    for (int round = 0; round < ROUNDS; round++) {
        /* The threads keep abreast by a relaxed count, which orders nothing. */
        __atomic_fetch_add(&steps, 1, __ATOMIC_RELAXED);
        while (__atomic_load_n(&steps, __ATOMIC_RELAXED) < round * THREADS)
            sched_yield();
        char name[16];
        snprintf(name, sizeof name, "name%d", round);
        part->step((int)(intptr_t)number, name);
    }
    return NULL;
}

int main(int count, char **arguments)
{
    require(count == 2);
    while (strcmp(part->name, arguments[1]) != 0)
        require(++part < parts + sizeof parts / sizeof *parts);
    family = statreg_family_new(statreg_global(), STATREG_COUNTER, "family",
                                (const char *[]){"label"}, 1, NULL);
    timeline = statreg_timeline_new(&(struct statreg_timeline_options){
        .sinks = &(struct statreg_timeline_sink){.commit = read_labels}, .sink_count = 1});
    require(family && timeline &&
            statreg_detailed_open(&detailed, statreg_global(), "detailed", NULL) == 0 &&
            statreg_trace_start(64) == 0);

    pthread_t threads[THREADS];
    make_snapshots();
    for (intptr_t i = 0; i < THREADS; i++)
        require(pthread_create(&threads[i], NULL, run, (void *)i) == 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}
