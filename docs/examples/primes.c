/* The server of docs/tutorial.md, as its last step leaves it. */
#include <arpa/inet.h>
#include <err.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <statreg/http.h>
#include <statreg/statreg.h>

STAT_GROUP(primes, STAT_EXPORTED(requests), STAT_HISTOGRAM_EXPORTED(latency, .unit = "ns"));
static STAT_GLOBAL(primes, stats, "server");

static char *sieve(size_t limit)
{
    STAT_SCOPE("sieve");
    char *composite = calloc(limit, 1);
    for (size_t i = 2; i * i < limit; i++)
        if (!composite[i])
            for (size_t j = i * i; j < limit; j += i)
                composite[j] = 1;
    return composite;
}

static size_t count(const char *composite, size_t limit)
{
    STAT_SCOPE("count");
    size_t found = 0;
    for (size_t i = 2; i < limit; i++)
        found += !composite[i];
    return found;
}

static void answer(int client)
{
    STAT_EVENT(stats, requests);
    STAT_DURATION(stats, latency);
    STAT_SCOPE("answer");
    char request[1024] = "", path[32] = "";
    if (read(client, request, sizeof request - 1) <= 0 || sscanf(request, "GET /%31s", path) != 1)
        return;
    statreg_trace_arguments(&(struct statreg_argument){"path", .text = path}, 1);
    size_t limit = strtoul(path, NULL, 10);
    char *composite = sieve(limit);
    dprintf(client, "HTTP/1.0 200 OK\r\n\r\n%zu\n", count(composite, limit));
    free(composite);
}

static void *work(void *listener)
{
    for (int client; (client = accept(*(int *)listener, NULL, NULL)) >= 0; close(client))
        answer(client);
    err(1, "accept");
}

int main(void)
{
    statreg_trace_start(0);
    if (!statreg_http_start(statreg_global(), 9464, NULL))
        errx(1, "no metrics: %s", statreg_last_error());
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(8080), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    if (bind(listener, (struct sockaddr *)&address, sizeof address) || listen(listener, 64))
        err(1, "port 8080");
    for (int i = 0; i < 4; i++)
        pthread_create(&(pthread_t){0}, NULL, work, &listener);
    for (;;)
        pause();
}
