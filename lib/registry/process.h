/* What the whole process shares: its start-up, its two locks, and fork. */
#ifndef SRG_PROCESS_H
#define SRG_PROCESS_H

#include <stdbool.h>

/* A constructor calls this, but the program's constructors may run first. Idempotent. */
void srg_start(void);

/*
 * The publish lock guards readers, listings, ledgers and parcels. The keys lock guards creating
 * and releasing keys; it is the inner one, and a publisher holds it only briefly. Neither is ever
 * held across the user's code, and the only I/O under them is that the live file grows.
 */
void srg_lock_publish(void);
void srg_unlock_publish(void);
void srg_lock_keys(void);
bool srg_try_lock_keys(void);
void srg_unlock_keys(void);

void srg_lock_both(void);
void srg_unlock_both(void);

#endif
