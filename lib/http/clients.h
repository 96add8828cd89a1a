/*
 * The open connections, and how long each has kept the server waiting. libmicrohttpd's own timeout
 * starts again with every byte, so a client that drips would keep its place for ever.
 */
#ifndef SRG_HTTP_CLIENTS_H
#define SRG_HTTP_CLIENTS_H

#include <stdbool.h>
#include <stdint.h>

#include <microhttpd.h>
#include <statreg/descriptor.h>

#define SRG_NEVER INT64_MAX

struct srg_client {
    struct MHD_Connection *connection;
    statreg_descriptor *socket; /* stays with an unused entry */
    int64_t since_ms;
    bool cut; /* and soon to be closed by libmicrohttpd */
};

struct srg_clients {
    struct srg_client *all; /* room for `limit` */
    unsigned count, limit, timeout_ms;
};

/* Real time, whatever statreg_set_clock was given. */
int64_t srg_http_now_ms(void);

/* `limit` is set. It must be freed even if this fails. */
int srg_clients_init(struct srg_clients *clients);
void srg_clients_free(struct srg_clients *clients);

/* Whether every client's socket is still ours. */
bool srg_clients_intact(const struct srg_clients *clients);
/* Closes those that are, for a daemon that will never run again. */
void srg_clients_abandon(struct srg_clients *clients);

/* An MHD_NotifyConnectionCallback, whose context is a struct srg_clients. */
void srg_clients_track(void *context, struct MHD_Connection *connection, void **unused,
                       enum MHD_ConnectionNotificationCode event);

void srg_clients_renew(struct srg_clients *clients, const struct MHD_Connection *connection);

/* Cuts off the clients whose time had run out at `now_ms`. Gives the next deadline. */
int64_t srg_clients_expire(struct srg_clients *clients, int64_t now_ms);

/* When a new client can next be given a place: 0 if one is free. */
int64_t srg_clients_room_at(const struct srg_clients *clients);

/* Cuts off the slowest client, if its place was due to be given up by `now_ms`. */
void srg_clients_make_room(struct srg_clients *clients, int64_t now_ms);

#endif
