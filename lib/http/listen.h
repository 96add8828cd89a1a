#ifndef SRG_HTTP_LISTEN_H
#define SRG_HTTP_LISTEN_H

/* Gives a listening socket that does not block, or -errno. *port becomes the one that it got. */
int srg_listen(const char *address, int *port);

#endif
