/*
 * A server with no reporter. It counts 5 requests, and then takes orders, one a line:
 *
 *   fork    starts a worker that counts 1,000, prints its pid and stays busy until it is killed
 *   stick   opens scopes on two threads, records events, and prints a line
 *   fill    makes keys until the live file lacks some, and prints a line
 */
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>

#include <statreg/live.h>
#include <statreg/statreg.h>

#include "require.h"

static pthread_barrier_t stuck;

static void count(const char *key, int times)
{
    for (int i = 0; i < times; i++)
        require(statreg_add(statreg_global(), key, 1) == 0);
}

static _Noreturn void work(void)
{
    require(prctl(PR_SET_PDEATHSIG, SIGKILL) == 0);
    count("requests", 1000);
    require(dprintf(STDOUT_FILENO, "%d\n", getpid()) > 0);
    for (;; usleep(1000))
        count("polls", 10);
}

static void *wait_for_disk(void *unused)
{
    require(statreg_trace_name_thread("writer") == 0);
    statreg_scope_begin("flush");
    pthread_barrier_wait(&stuck);
    pause();
    return unused;
}

static void stick(void)
{
    pthread_t thread;
    require(statreg_trace_start(0) == 0 && pthread_barrier_init(&stuck, NULL, 2) == 0);
    require(pthread_create(&thread, NULL, wait_for_disk, NULL) == 0);
    statreg_scope_begin("request");
    statreg_scope_begin("parse");
    statreg_scope_end("parse");
    statreg_trace_instant("cache miss");
    statreg_scope_begin("query");
    pthread_barrier_wait(&stuck);
}

static void fill(void)
{
    char key[32];
    for (int i = 0; statreg_live_status() == 1; i++) {
        snprintf(key, sizeof key, "key%d", i);
        count(key, 1);
    }
}

int main(void)
{
    signal(SIGCHLD, SIG_IGN);
    count("requests", 5);
    for (char order[16]; fgets(order, sizeof order, stdin);) {
        if (strcmp(order, "fork\n") == 0) {
            pid_t child = fork();
            require(child >= 0);
            if (child == 0)
                work();
            continue;
        }
        if (strcmp(order, "stick\n") == 0)
            stick();
        else if (strcmp(order, "fill\n") == 0)
            fill();
        require(dprintf(STDOUT_FILENO, "done\n") > 0);
    }
    _exit(0);
}
