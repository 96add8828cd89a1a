/* Counts, and reports to the sinks that the environment names, until standard input ends. */
#include <poll.h>
#include <unistd.h>

#include <statreg/statreg.h>

int main(void)
{
    statreg_reporter *reporter;
    if (statreg_reporter_start_from_env(&reporter, statreg_global()) != 0)
        return 1;
    while (poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, 1) == 0)
        statreg_add(statreg_global(), "ticks", 1);
    return statreg_reporter_stop(reporter) != 0;
}
