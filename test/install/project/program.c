/*
 * Declares, records and publishes, then prints Prometheus text. With WITH_http, WITH_load or
 * WITH_mpi the figures pass through that add-on on their way. WITH_otlp starts an exporter that
 * has no key to push.
 */
#include <err.h>
#include <stdio.h>

#include <statreg/statreg.h>

STAT_GROUP(shop, STAT_EXPORTED(orders), STAT_HISTOGRAM_EXPORTED(items));
static STAT_GLOBAL(shop, stats, "north");

static void require(bool done)
{
    if (!done)
        err(1, "%s", statreg_last_error());
}

#if defined(WITH_http)
#include <arpa/inet.h>
#include <statreg/http.h>
#include <unistd.h>

static void print(statreg_snapshot *snapshot)
{
    (void)snapshot;
    statreg_http *server = statreg_http_start(statreg_global(), 0, NULL);
    require(server);
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_port = htons((uint16_t)statreg_http_port(server)),
                                  .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    int client = socket(AF_INET, SOCK_STREAM, 0);
    const char request[] = "GET /metrics HTTP/1.0\r\n\r\n";
    require(!connect(client, (struct sockaddr *)&address, sizeof address));
    require(write(client, request, sizeof request - 1) > 0);
    for (char byte; read(client, &byte, 1) == 1;)
        putchar(byte);
    statreg_http_stop(server);
}

#elif defined(WITH_load)
#include <statreg/load.h>

static void print(statreg_snapshot *snapshot)
{
    FILE *file = tmpfile();
    statreg_snapshot *loaded = statreg_snapshot_new();
    require(file && !statreg_snapshot_write(snapshot, STATREG_JSON, file));
    rewind(file);
    require(!statreg_load("stored", file, loaded, NULL));
    require(!statreg_snapshot_write(loaded, STATREG_PROMETHEUS, stdout));
    statreg_snapshot_free(loaded);
}

#elif defined(WITH_mpi)
#include <statreg/mpi.h>

static void print(statreg_snapshot *snapshot)
{
    int rank;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    require(!statreg_mpi_aggregate(MPI_COMM_WORLD, snapshot, snapshot));
    require(rank || !statreg_snapshot_write(snapshot, STATREG_PROMETHEUS, stdout));
    MPI_Finalize();
}

#elif defined(WITH_otlp)
#include <statreg/otlp.h>

static void print(statreg_snapshot *snapshot)
{
    const char *none = "!*";
    struct statreg_otlp_options options = {
        .url = "http://unused.invalid", .patterns = &none, .pattern_count = 1};
    statreg_otlp *otlp;
    require(!statreg_otlp_start(&otlp, statreg_global(), &options) && !statreg_otlp_stop(otlp));
    require(!statreg_snapshot_write(snapshot, STATREG_PROMETHEUS, stdout));
}

#else

static void print(statreg_snapshot *snapshot)
{
    require(!statreg_snapshot_write(snapshot, STATREG_PROMETHEUS, stdout));
}

#endif

int main(void)
{
    for (int i = 0; i < 100; i++) {
        STAT_EVENT(stats, orders);
        STAT_EVENT(stats, items, i);
    }
    statreg_snapshot *snapshot = statreg_snapshot_new();
    require(!statreg_publish(statreg_global(), snapshot, 0));
    print(snapshot);
    statreg_snapshot_free(snapshot);
}
