/*
 * A pre-fork server. The parent counts 5 and forks four workers that count 1,000 each. Each process
 * prints its pid once it has reported, and all stop when standard input ends.
 */
#include <sys/wait.h>

#include <statreg/statreg.h>

#include "require.h"

enum {
    WORKERS = 4
};

static statreg_reporter *reporter;

static void count(int requests)
{
    require(statreg_reporter_start_from_env(&reporter, statreg_global()) == 0 && reporter);
    for (int i = 0; i < requests; i++)
        require(statreg_add(statreg_global(), "requests", 1) == 0);
    require(statreg_reporter_flush(reporter) == 0);
    require(dprintf(STDOUT_FILENO, "%d\n", getpid()) > 0);
}

int main(void)
{
    count(5);
    for (int i = 0; i < WORKERS; i++) {
        pid_t child = fork();
        require(child >= 0);
        if (child == 0) {
            require(statreg_reporter_stop(reporter) == 0);
            require(statreg_restart(statreg_global()) == 0);
            count(1000);
            break;
        }
    }
    require(getchar() == EOF);
    while (wait(NULL) > 0)
        continue;
    return statreg_reporter_stop(reporter) != 0;
}
