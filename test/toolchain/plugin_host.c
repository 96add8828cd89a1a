/* Loads each plugin, has it record on an older thread, a newer one and its own, and unloads it. */
#include <dlfcn.h>
#include <err.h>
#include <pthread.h>

static pthread_barrier_t loaded;
static void (*record)(void);

static void *work(void *is_older)
{
    if (is_older)
        pthread_barrier_wait(&loaded);
    record();
    return NULL;
}

int main(int argc, char **argv)
{
    pthread_barrier_init(&loaded, NULL, 2);
    for (int i = 1; i < argc; i++) {
        pthread_t older, newer;
        pthread_create(&older, NULL, work, &older);
        void *plugin = dlopen(argv[i], RTLD_NOW);
        if (!plugin)
            errx(1, "%s", dlerror());
        record = (void (*)(void))dlsym(plugin, "record");
        pthread_barrier_wait(&loaded);
        pthread_create(&newer, NULL, work, NULL);
        record();
        pthread_join(older, NULL);
        pthread_join(newer, NULL);
        ((void (*)(void))dlsym(plugin, "print"))();
        dlclose(plugin);
    }
}
