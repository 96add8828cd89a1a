/* Reading a mapped file that someone may truncate. */
#ifndef SRG_BUS_H
#define SRG_BUS_H

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>

struct srg_bus_guard {
    const char *start;
    size_t size;
    volatile sig_atomic_t tripped;
    bool was_blocked;
};

/* Until the end, a page of that range that the file lacks reads as zeros, and sets `tripped`. */
void srg_bus_guard_begin(struct srg_bus_guard *guard, const void *start, size_t size);
void srg_bus_guard_end(struct srg_bus_guard *guard);

#endif
