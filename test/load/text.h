/* Snapshots to and from strings. */
#ifndef TEST_LOAD_TEXT_H
#define TEST_LOAD_TEXT_H

#include <statreg/load.h>

#include "support.h"

/* In the texts that these take, ' stands for ". The file is named "in". */
#define HEAD "{'format':'statreg','version':1,"
#define SNAPSHOT_OF(stats) HEAD "'stats':[" stats "]}"

/* Of the last load. */
extern const char *warning;

/* These fill the fixture's snapshot. */
int load_bytes(const char *bytes, size_t size);
int load_quoted(const char *text);
/* A file in this folder. */
void load_sample(const char *name);

/* Also asserts that the snapshot is left as it was. */
void assert_refused(const char *text, int error, const char *message);

/* The caller frees these. */
char *with_double_quotes(const char *text);
char *text_of(const statreg_snapshot *shown, enum statreg_format format);

void assert_json(const statreg_snapshot *shown, const char *expected);

#endif
