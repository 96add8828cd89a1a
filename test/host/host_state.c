/* An update leaves its thread as it found it, whether it works, is refused or finds no memory. */
#include <fenv.h>
#include <pthread.h>
#include <signal.h>

#include "allocator.h"
#include "require.h"
#include "support.h"

STAT_GROUP(timed, STAT_STATIC_REAL(took, .unit = "hours"));

static const char invalid[] = "\xff";
static struct timed timed;
static statreg_region region;
static statreg_family *family;
static statreg_pipeline *pipeline;
static statreg_device *device;
static statreg_timeline *timeline;

static void scopes(const char *name)
{
    statreg_scope_begin(name);
    statreg_scope_begin("left open");
    statreg_scope_end(name);
    statreg_scope_end(name);
    statreg_scope_end(invalid);
    statreg_scope_begin(invalid);
    statreg_scope_end(invalid);
    STAT_SCOPE("taken");
}

static void events(const char *name)
{
    statreg_trace_instant(name);
    statreg_trace_counter(invalid, NAN);
    statreg_span_end(statreg_span_begin(name));
    statreg_flow_end(statreg_flow_begin(invalid));
    STAT_REGION(&region);
}

static void real_numbers(const char *name)
{
    (void)name;
    static const double times[] = {1.0 / 3, NAN, INFINITY, 1e308, 1e-320, -1, 9.3e9};
    for (size_t i = 0; i < COUNT_OF(times); i++)
        statreg_region_record_seconds(&region, times[i]);
    STAT_DURATION(timed, took);
}

static void calls(const char *name)
{
    (void)name;
    statreg_stamp stamp = statreg_pipeline_feed(pipeline, 0);
    statreg_stamp_put(pipeline, 0, 1, stamp);
    statreg_stamp_find(pipeline, 0, 2);
    statreg_pipeline_queued(pipeline, 0, 0, statreg_pipeline_feed_at(pipeline, 0, 1, 2), 1);
    statreg_pipeline_ready(pipeline, 0);
    statreg_call call = statreg_call_begin(pipeline, 0, &stamp, 1);
    statreg_call_set_timestamp(&call, 3);
    statreg_call_end(&call);
}

/* These explain a failure, and say whether they had one. */
static bool add(const char *name)
{
    return statreg_add(registry, name, 1) != 0;
}

static bool member(const char *name)
{
    const statreg_counter *counter = statreg_counter_in(family, &name);
    statreg_counter_add(counter, 1);
    return !counter->handle.entry_;
}

static bool named_region(const char *name)
{
    const statreg_region *found = statreg_region_named(statreg_global(), name);
    statreg_region_record(found, 1);
    return !found->handle.entry_;
}

static bool device_span(const char *name)
{
    return statreg_device_span(device, name, 1, 2) != 0;
}

static bool entities(const char *name)
{
    for (int i = 0; i < 100; i++)
        if (!statreg_timeline_named(timeline, name, "type"))
            return true;
    return false;
}

static int discard(void *context, const struct statreg_record *records, size_t count)
{
    (void)context, (void)records, (void)count;
    return 0;
}

static bool misuse(const char *name)
{
    (void)name;
    statreg_call_begin(pipeline, 7, NULL, 0);
    return true;
}

static const struct update {
    void (*silent)(const char *name);
    bool (*explaining)(const char *name);
} updates[] = {
    {.silent = scopes},           {.silent = events},
    {.silent = real_numbers},     {.silent = calls},
    {.explaining = add},          {.explaining = member},
    {.explaining = named_region}, {.explaining = device_span},
    {.explaining = misuse},       {.explaining = entities},
};

struct trial {
    const struct update *update;
    const char *name;
    bool finished;
};

/* The reason quotes the key, so it is in a buffer that a later failure could write over. */
static char *fail_with_quote(void)
{
    require(statreg_add(registry, "mine/sum", 1) == -EEXIST);
    require(strstr(statreg_last_error(), "mine"));
    return strdup(statreg_last_error());
}

/* In a thread of its own, so that each update is a first one. A cancellation is pending. */
static void *try_update(void *context)
{
    struct trial *trial = context;
    char *reason = fail_with_quote();
    sigset_t before = {0}, after = {0};
    pthread_sigmask(SIG_SETMASK, NULL, &before);
    pthread_cancel(pthread_self());
    feclearexcept(FE_ALL_EXCEPT);
    errno = EDOM;

    bool failed = false;
    allocator.watching = true;
    if (trial->update->silent)
        trial->update->silent(trial->name);
    else
        failed = trial->update->explaining(trial->name);
    allocator.watching = false;

    int error = errno, cancellation;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
    require(error == EDOM && cancellation == PTHREAD_CANCEL_ENABLE);
    require(fetestexcept(FE_ALL_EXCEPT) == 0);
    pthread_sigmask(SIG_SETMASK, NULL, &after);
    require(memcmp(&before, &after, sizeof before) == 0);
    require(failed == (statreg_last_error_code() != -EEXIST));
    require(failed == (strcmp(statreg_last_error(), reason) != 0));
    free(reason);
    trial->finished = true;
    return NULL;
}

/* Refuses every allocation from that one on. Tells whether it came to that. */
static bool try_in_thread(const struct update *update, const char *name, size_t first_refused)
{
    struct trial trial = {update, name, false};
    pthread_t thread;
    allocator.requests = allocator.refusals = 0;
    allocator.first_refused = first_refused;
    allocator.last_refused = SIZE_MAX;
    assert_ok(pthread_create(&thread, NULL, try_update, &trial));
    assert_ok(pthread_join(thread, NULL));
    assert_true(trial.finished);
    return allocator.refusals;
}

static void open_everything(statreg_avg *mine, statreg_counter *obstacle)
{
    const struct statreg_pipeline_options options = {
        .nodes = &(
            struct statreg_pipeline_node){"node", &(struct statreg_input){.stream = "in"}, 1, {0}},
        .node_count = 1,
        .streams = &(struct statreg_stream){.name = "in", .history = 4},
        .stream_count = 1};
    assert_ok(statreg_avg_open(mine, registry, "mine", NULL));
    /* The scope "taken" fails with a reason that quotes this. */
    assert_ok(statreg_counter_open(obstacle, statreg_global(), "timer/taken/count", NULL));
    assert_ok(timed_init_in(&timed, registry, "timed", NULL, 0));
    assert_ok(statreg_region_open(&region, registry, "region", NULL));
    family =
        statreg_family_new(registry, STATREG_COUNTER, "family", (const char *[]){"a"}, 1, NULL);
    pipeline = statreg_pipeline_new(registry, "pipeline", &options);
    device = statreg_device_new("device", 1000);
    timeline = statreg_timeline_new(&(struct statreg_timeline_options){
        .sinks = &(struct statreg_timeline_sink){.commit = discard},
        .sink_count = 1,
        .trace = true});
    assert_true(family && timeline && pipeline && device);
    assert_ok(statreg_device_calibrate(device, 1, statreg_now()));
    assert_ok(statreg_trace_start(64));
}

TEST(updates_leave_the_thread_as_it_was)
{
    statreg_avg mine;
    statreg_counter obstacle;
    open_everything(&mine, &obstacle);
    for (size_t i = 0; i < COUNT_OF(updates); i++) {
        char name[32];
        size_t first_refused = 0;
        do
            snprintf(name, sizeof name, "name%zu-%zu", i, ++first_refused);
        while (try_in_thread(&updates[i], name, first_refused));
        try_in_thread(&updates[i], name, SIZE_MAX);
        try_in_thread(&updates[i], invalid, SIZE_MAX);
    }
    assert_ok(statreg_timeline_free(timeline));
    statreg_device_free(device);
    statreg_pipeline_free(pipeline);
    statreg_family_free(family);
    timed_release(&timed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_FIXTURE(updates_leave_the_thread_as_it_was),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
