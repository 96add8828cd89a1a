#include "common/clock.h"

#include <math.h>

#include <statreg/format.h>

#include "common/message.h"

int64_t ns_of(struct timespec time)
{
    return (int64_t)((uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec);
}

double seconds_on(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)ns_of(now) / 1e9;
}

char *duration_text(double seconds)
{
    char figure[STATREG_FIGURE_SIZE];
    if (seconds <= 0)
        return text_of("0 s");
    if (seconds < 120)
        return text_of("%s", statreg_format_figure(figure, seconds, "seconds"));
    if (seconds < 2 * 3600)
        return text_of("%.0f min", seconds / 60);
    if (seconds < 2 * 86400)
        return text_of("%.0f h", seconds / 3600);
    return text_of("%.0f days", seconds / 86400);
}

sigset_t hold_stop_signals(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    return signals;
}

bool rest_unless_signalled(double seconds, const sigset_t *signals)
{
    double whole, fraction = modf(fmax(seconds, 0), &whole);
    return sigtimedwait(signals, NULL, &(struct timespec){(time_t)whole, (long)(fraction * 1e9)}) <
           0;
}
