/*
 * A plugin may be unloaded while its keys and its threads live on. This program does not link the
 * library, so each dlclose also drops the last reference to that.
 */
#include <dlfcn.h>
#include <pthread.h>

#include "require.h"
#include "support.h"

enum {
    LOADS = 2000 / SLOWDOWN
};

static const char *plugin_path;
static pthread_barrier_t barrier;
static int (*plugin_record)(void);

static struct {
    __typeof__(statreg_global) *global;
    __typeof__(statreg_publish) *publish;
    __typeof__(statreg_snapshot_new) *snapshot_new;
    __typeof__(statreg_snapshot_get) *snapshot_get;
    __typeof__(statreg_snapshot_write) *snapshot_write;
    __typeof__(statreg_snapshot_free) *snapshot_free;
} library;

#define FIND(name) assert_non_null(library.name = dlsym(plugin, "statreg_" #name))

static void *load(void)
{
    void *plugin = dlopen(plugin_path, RTLD_NOW);
    if (!plugin)
        fail_msg("%s", dlerror());
    assert_non_null(plugin_record = dlsym(plugin, "plugin_record"));
    FIND(global);
    FIND(publish);
    FIND(snapshot_new);
    FIND(snapshot_get);
    FIND(snapshot_write);
    FIND(snapshot_free);
    return plugin;
}

static void unload(void *plugin)
{
    assert_ok(dlclose(plugin));
#ifdef __GLIBC__ /* musl unloads nothing */
    assert_null(dlopen(plugin_path, RTLD_NOW | RTLD_NOLOAD));
#endif
}

static void *record_and_linger(void *unused)
{
    require(plugin_record() == 0);
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
    return unused;
}

static void check_export(int64_t loads)
{
    static const char *const literals[] = {
        "plugin_instance/size", "plugin_help",  "plugin_unit",  "plugin_cause",
        "plugin_label",         "plugin_value", "plugin_stats", "plugin_calls",
    };
    static char json[8192];
    statreg_snapshot *all = library.snapshot_new();
    FILE *stream = fmemopen(json, sizeof json, "w");
    int64_t calls;
    assert_ok((library.publish)(library.global(), all, 0));
    assert_ok(library.snapshot_write(all, STATREG_JSON, stream));
    assert_ok(fclose(stream));
    for (size_t i = 0; i < COUNT_OF(literals); i++)
        assert_non_null(strstr(json, literals[i]));
    assert_ok(library.snapshot_get(all, "plugin_calls", &calls));
    assert_int_equal(calls, loads);
    library.snapshot_free(all);
}

/* A leak of thread keys would move this one. */
static pthread_key_t next_thread_key(void)
{
    pthread_key_t key;
    assert_ok(pthread_key_create(&key, NULL));
    assert_ok(pthread_key_delete(key));
    return key;
}

TEST(keys_and_threads_outlive_a_plugin)
{
    assert_ok(pthread_barrier_init(&barrier, NULL, 2));
    unload(load());
    pthread_key_t free_key = next_thread_key();
    for (int64_t loads = 1; loads <= LOADS; loads++) {
        pthread_t thread;
        void *plugin = load();
        assert_ok(pthread_create(&thread, NULL, record_and_linger, NULL));
        pthread_barrier_wait(&barrier);
        unload(plugin);
        check_export(loads);
        pthread_barrier_wait(&barrier);
        assert_ok(pthread_join(thread, NULL));
    }
    assert_int_equal(next_thread_key(), free_key);
}

int main(int count, char **arguments)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(keys_and_threads_outlive_a_plugin)};
    require(count == 2);
    plugin_path = arguments[1];
    return cmocka_run_group_tests(tests, NULL, NULL);
}
