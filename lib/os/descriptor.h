/* What a forked child must not take over from a reporter. */
#ifndef SRG_REPORT_FORK_H
#define SRG_REPORT_FORK_H

#include <stdint.h>

/* Greater in a child than in its parent. A pid would not do, as it can be used again. */
uint64_t srg_fork_depth(void);

/* A descriptor that a child closes as it is forked. Zeroed is closed. */
struct srg_private_fd {
    struct srg_private_fd *next, **link;
    int fd;
};

/* As open(2) and socket(2), with close-on-exec. They give 0 or -errno, with no explanation. */
int srg_private_open(struct srg_private_fd *file, const char *path, int flags);
int srg_private_socket(struct srg_private_fd *file, int family, int type);
void srg_private_close(struct srg_private_fd *file);

#endif
