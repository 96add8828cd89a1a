/*
 * A program that links this has a live file in a directory of its own, and records nothing itself.
 * The writers are its children, so each starts with an empty global registry.
 */
#ifndef TEST_LIVE_WRITERS_H
#define TEST_LIVE_WRITERS_H

#include <sys/types.h>
#include <unistd.h>

#include "support.h"

extern char live_directory[];
/* The latest writer, and its file. The fixture kills one and removes the other. */
extern pid_t writer;
extern statreg_live *live;

/* CMocka's assertions do not work in a writer. */
#define REQUIRE(condition) ((condition) ? (void)0 : give_up(#condition, __FILE__, __LINE__))
_Noreturn void give_up(const char *condition, const char *file, int line);

/* Runs `body` in a child until its first hand_over or its end, and opens the child's file. */
void start_writer(void (*body)(void));
/* In the writer: waits while the test reads. */
void hand_over(void);
/* Lets the writer run to its next hand_over or its end. */
void resume_writer(void);
void kill_writer(void);
/* In the writer: runs `body` in a child, to a normal end. */
void in_child(void (*body)(void));

/* These fill the fixture's snapshot. The second gives the number of the writers' files. */
void read_live(void);
size_t read_directory(void);
struct statreg_live_info live_info(void);

int writers_teardown(void **state);
#define WITH_WRITERS(name) cmocka_unit_test_setup_teardown(name, fixture_setup, writers_teardown)

#endif
