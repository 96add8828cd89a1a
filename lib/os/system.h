/* What POSIX has no call for. Linux has one, and other systems get the nearest thing. */
#ifndef SRG_SYSTEM_H
#define SRG_SYSTEM_H

#include <stdint.h>

/* Linux's number for this thread. Elsewhere, one that no other thread of the process has had. */
uint32_t srg_system_thread_id(void);
void srg_name_this_thread(const char *name);
/* Without its directory. */
const char *srg_program_name(void);
/* NULL in a program that runs with more privileges than its user has. */
const char *srg_trusted_getenv(const char *name);
/* For a file's name: random if that needs no wait, and else made of the time and the pid. */
uint64_t srg_unique_bits(void);
/* Gives the open file the access control list of the file at `path`, if it can. */
void srg_copy_acl(int fd, const char *path);
/* In bytes, or negative if the system will not say. */
int srg_pipe_capacity(int fd);

#endif
