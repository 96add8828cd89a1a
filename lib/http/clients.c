#include "clients.h"

#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <time.h>

/* A client keeps its place this long however many wait, so that a burst of scrapes loses none. */
#define GRACE_MS 1000

int64_t srg_http_now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

int srg_clients_init(struct srg_clients *clients)
{
    if (!(clients->all = calloc(clients->limit, sizeof *clients->all)))
        return statreg_fail(-ENOMEM, "out of memory");
    for (unsigned i = 0; i < clients->limit; i++)
        if (!(clients->all[i].socket = statreg_descriptor_new()))
            return -ENOMEM;
    return 0;
}

void srg_clients_free(struct srg_clients *clients)
{
    for (unsigned i = 0; clients->all && i < clients->limit; i++)
        statreg_descriptor_free(clients->all[i].socket);
    free(clients->all);
}

bool srg_clients_intact(const struct srg_clients *clients)
{
    for (unsigned i = 0; i < clients->count; i++)
        if (statreg_descriptor_get(clients->all[i].socket) < 0)
            return false;
    return true;
}

void srg_clients_abandon(struct srg_clients *clients)
{
    while (clients->count > 0)
        statreg_descriptor_set(clients->all[--clients->count].socket, -1);
}

static struct srg_client *find(struct srg_clients *clients, const struct MHD_Connection *connection)
{
    for (unsigned i = 0; i < clients->count; i++)
        if (clients->all[i].connection == connection)
            return &clients->all[i];
    return NULL;
}

void srg_clients_track(void *context, struct MHD_Connection *connection, void **unused,
                       enum MHD_ConnectionNotificationCode event)
{
    struct srg_clients *clients = context;
    struct srg_client *client;

    (void)unused;
    if (event == MHD_CONNECTION_NOTIFY_STARTED) {
        client = &clients->all[clients->count++];
        *client = (struct srg_client){connection, client->socket, srg_http_now_ms(), false};
        statreg_descriptor_set(
            client->socket,
            MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd);
    } else if ((client = find(clients, connection))) {
        /* The order of arrival is kept: it breaks ties between clients of one millisecond. */
        struct srg_client *end = clients->all + --clients->count, closed = *client;
        memmove(client, client + 1, (size_t)(end - client) * sizeof *client);
        *end = closed;
    }
}

void srg_clients_renew(struct srg_clients *clients, const struct MHD_Connection *connection)
{
    struct srg_client *client = find(clients, connection);
    if (client)
        client->since_ms = srg_http_now_ms();
}

static void cut(struct srg_client *client)
{
    int socket = statreg_descriptor_get(client->socket);
    client->cut = true;
    if (socket < 0)
        return;
    /* Otherwise the kernel would keep the unread part of the reply after the close. */
    setsockopt(socket, SOL_SOCKET, SO_LINGER, &(struct linger){.l_onoff = 1},
               sizeof(struct linger));
    shutdown(socket, SHUT_RDWR);
}

int64_t srg_clients_expire(struct srg_clients *clients, int64_t now_ms)
{
    int64_t next = SRG_NEVER;

    for (struct srg_client *each = clients->all; each < clients->all + clients->count; each++) {
        int64_t deadline = each->since_ms + clients->timeout_ms;
        if (each->cut)
            continue;
        if (deadline <= now_ms)
            cut(each);
        else if (deadline < next)
            next = deadline;
    }
    return next;
}

/* NULL while a client that was cut off is about to free its place. */
static struct srg_client *slowest(const struct srg_clients *clients)
{
    struct srg_client *found = NULL;

    for (struct srg_client *each = clients->all; each < clients->all + clients->count; each++) {
        if (each->cut)
            return NULL;
        if (!found || each->since_ms < found->since_ms)
            found = each;
    }
    return found;
}

int64_t srg_clients_room_at(const struct srg_clients *clients)
{
    if (clients->count < clients->limit)
        return 0;
    const struct srg_client *client = slowest(clients);
    return client ? client->since_ms + GRACE_MS : SRG_NEVER;
}

void srg_clients_make_room(struct srg_clients *clients, int64_t now_ms)
{
    struct srg_client *client = slowest(clients);
    if (client && client->since_ms + GRACE_MS <= now_ms)
        cut(client);
}
