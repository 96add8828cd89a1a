/* What a reader should see, worked out in the plainest way: from a list of all events. */
#ifndef TEST_MODEL_H
#define TEST_MODEL_H

#include "any_stat.h"

enum {
    MODEL_KEYS = 16,
    MODEL_READERS = 4
};

struct model_event {
    int64_t value;
    size_t index;
};

/* Where one reader stands with one key. */
struct model_cursor {
    size_t reset_at;
    bool gauge_zeroed;
    bool done; /* the key is released, and the reader has had its last counts */
};

/* All is zero while the key does not exist. */
struct model_key {
    const struct variety *variety;
    size_t owners; /* a use by name or an update is an owner that never leaves */
    int64_t level; /* of a gauge */
    size_t restarted_at, event_count;
    struct model_cursor cursors[MODEL_READERS];
    struct model_event *events;
};

struct model_reader {
    bool exists, cumulative;
};

struct model {
    struct model_key keys[MODEL_KEYS];
    struct model_reader readers[MODEL_READERS];
};

void model_own(struct model_key *key, const struct variety *variety);
void model_release(struct model_key *key);
void model_record(struct model_key *key, struct model_event event);
/* Changes a gauge's value without counting in its range, as statreg_update does. */
void model_set_level(struct model_key *key, int64_t level);

void model_add_reader(struct model *model, size_t reader, bool cumulative);
void model_remove_reader(struct model *model, size_t reader);
void model_restart(struct model *model);
void model_free(struct model *model);

bool model_shows(const struct model_key *key, size_t reader);
/* The name of a figure in `stat` that is not what the reader should see, or NULL. */
const char *model_difference(const struct model_key *key, size_t reader,
                             const struct statreg_stat *stat);
/* What a publish does once it has filled its snapshot. */
void model_end_publish(struct model *model, size_t reader, unsigned flags);

#endif
