#include "support.h"

#include <limits.h>
#include <pthread.h>
#include <sys/param.h>

statreg_registry *registry;
statreg_snapshot *snapshot;
uint64_t fake_now_ns;
static bool clock_is_fake, threads_are_running;

int fixture_setup(void **state)
{
    (void)state;
    registry = statreg_registry_new();
    snapshot = statreg_snapshot_new();
    return registry && snapshot ? 0 : -1;
}

int fixture_teardown(void **state)
{
    (void)state;
    /* An assertion failed in `watch`. Freeing the registry would turn its report into a crash. */
    if (threads_are_running)
        return 0;
    statreg_registry_free(registry);
    statreg_snapshot_free(snapshot);
    registry = NULL;
    snapshot = NULL;
    if (clock_is_fake)
        statreg_set_clock(NULL, NULL);
    clock_is_fake = false;
    return 0;
}

int64_t flat_value(const char *flat_key)
{
    int64_t value = 0;
    int error = statreg_snapshot_get(snapshot, flat_key, &value);
    if (error)
        fail_msg("%.80s: %s", flat_key, strerror(-error));
    return value;
}

int flat_error(const char *flat_key)
{
    int64_t value;
    return statreg_snapshot_get(snapshot, flat_key, &value);
}

struct statreg_stat stat_of(const char *key)
{
    struct statreg_stat stat = {0};
    if (statreg_snapshot_find(snapshot, key, &stat))
        fail_msg("the snapshot lacks %.80s", key);
    return stat;
}

static void *call_from_large_frame(void *body)
{
    volatile char frame[1024];
    frame[0] = 0;
    (*(void *(**)(void *))body)(NULL);
    return frame[0] ? body : NULL;
}

void run_on_least_stack(void *(*body)(void *))
{
    const size_t glibc_least = 16384; /* musl's is too small for its own printf */
    size_t size = MAX((size_t)PTHREAD_STACK_MIN, glibc_least);
#ifdef SANITIZED
    size *= 8; /* a sanitizer enlarges every frame */
#elif defined __s390x__ || defined __riscv
    size *= 2; /* docs/portability.md asks for this much */
#endif
    pthread_attr_t usual, least;
    pthread_t thread;

    assert_ok(pthread_getattr_default_np(&usual));
    assert_ok(pthread_attr_init(&least));
    assert_ok(pthread_attr_setstacksize(&least, size));
    assert_ok(pthread_attr_setguardsize(&least, 1 << 20)); /* no frame can step over this */
    assert_ok(pthread_setattr_default_np(&least));
    assert_ok(pthread_create(&thread, &least, call_from_large_frame, &body));
    assert_ok(pthread_join(thread, NULL));
    assert_ok(pthread_setattr_default_np(&usual));
    assert_ok(pthread_attr_destroy(&least));
    assert_ok(pthread_attr_destroy(&usual));
}

char *snapshot_text(const statreg_snapshot *source, enum statreg_format format)
{
    char *text = NULL;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    int error = statreg_snapshot_write(source, format, stream);
    if (fclose(stream) == 0 && !error)
        return text;
    free(text);
    return NULL;
}

void assert_close_at(double actual, double expected, double tolerance, const char *file, int line)
{
    if (fabs(actual - expected) <= tolerance * fabs(expected))
        return;
    print_error("%.17g is not within %g of %.17g\n", actual, tolerance, expected);
    _fail(file, line);
}

struct team {
    void (*work)(void *context, size_t thread);
    void *context;
    pthread_barrier_t start;
    size_t started, running;
    pthread_t threads[];
};

static void *run_member(void *argument)
{
    struct team *team = argument;
    size_t thread = __atomic_fetch_add(&team->started, 1, __ATOMIC_RELAXED);
    pthread_barrier_wait(&team->start);
    team->work(team->context, thread);
    __atomic_fetch_sub(&team->running, 1, __ATOMIC_RELAXED);
    return NULL;
}

void run_threads(size_t count, void (*work)(void *context, size_t thread),
                 void (*watch)(void *context), void *context)
{
    /* On the heap, since a failed assertion leaves this frame while the threads run on. */
    struct team *team = malloc(sizeof *team + count * sizeof(pthread_t));
    if (!team)
        abort();
    *team = (struct team){.work = work, .context = context, .running = count};
    assert_ok(pthread_barrier_init(&team->start, NULL, (unsigned)count + 1));
    for (size_t i = 0; i < count; i++)
        assert_ok(pthread_create(&team->threads[i], NULL, run_member, team));
    pthread_barrier_wait(&team->start);
    threads_are_running = true;
    if (watch) {
        do
            watch(context);
        while (__atomic_load_n(&team->running, __ATOMIC_RELAXED));
    }
    for (size_t i = 0; i < count; i++)
        assert_ok(pthread_join(team->threads[i], NULL));
    threads_are_running = false;
    pthread_barrier_destroy(&team->start);
    free(team);
}

static uint64_t read_fake_clock(void *now_ns)
{
    return __atomic_load_n((const uint64_t *)now_ns, __ATOMIC_RELAXED);
}

void use_fake_clock(void)
{
    fake_now_ns = 1000000;
    clock_is_fake = true;
    assert_ok(statreg_set_clock(read_fake_clock, &fake_now_ns));
}

uint64_t system_ns(clockid_t clock)
{
    struct timespec now;
    assert_ok(clock_gettime(clock, &now));
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/* SplitMix64. */
uint64_t next_random(uint64_t *state)
{
    uint64_t bits = *state += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
}
