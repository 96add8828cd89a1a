/* The descriptors that the library keeps open. */
#ifndef SRG_OS_DESCRIPTOR_H
#define SRG_OS_DESCRIPTOR_H

/* A descriptor that a child closes as it is forked. Zeroed is closed. */
struct srg_descriptor {
    struct srg_descriptor *next, **link;
    int fd;
};

/* As open(2) and socket(2), with close-on-exec. They give 0 or -errno, with no explanation. */
int srg_descriptor_open(struct srg_descriptor *file, const char *path, int flags);
int srg_descriptor_socket(struct srg_descriptor *file, int family, int type);
void srg_descriptor_close(struct srg_descriptor *file);

#endif
