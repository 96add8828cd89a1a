/* Counts before main and in it, and exits with statreg_live_status. It asks for no live file. */
#include <statreg/statreg.h>
#include <unistd.h>

__attribute__((constructor(101))) static void count_early(void)
{
    statreg_add(statreg_global(), "runs", 1);
}

int main(void)
{
    statreg_add(statreg_global(), "runs", 2);
    _exit(statreg_live_status()); /* a leak checker cannot trace a set-user-ID program */
}
