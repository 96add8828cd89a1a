/* The exemplars of a snapshot. They are apart from its records, so having none costs nothing. */
#ifndef SRG_EXEMPLARS_H
#define SRG_EXEMPLARS_H

#include <statreg/exemplar.h>

/* Ascending, with at most one in each range. */
struct srg_exemplar_list {
    struct statreg_exemplar *items;
    size_t count, room;
};

/* Zeroed is empty. Records past `room` have none. */
struct srg_exemplars {
    struct srg_exemplar_list *by_record;
    size_t room;
};

/* Below STATREG_MAX_EXEMPLARS, for a value that is not negative. */
size_t srg_exemplar_range(const struct statreg_options *options, int64_t value);
/* Reads at most `limit` + 1 bytes. */
bool srg_is_id(const char *text, size_t limit);
/* What is wrong with a stat's exemplars, or NULL. */
const char *srg_exemplar_fault(const struct statreg_stat *stat);
/* Whether the exemplar can be one of the stat's samples. */
bool srg_exemplar_fits(const struct statreg_exemplar *exemplar, const struct statreg_stat *stat);

/* Makes room for `more` without changing what a record shows. False if out of memory. */
bool srg_exemplars_reserve(struct srg_exemplars *all, size_t record, size_t more);
/* Needs that room. The later one stays in each range. */
void srg_exemplars_add(struct srg_exemplars *all, size_t record, const struct statreg_stat *stat);
/* Lends a record's exemplars to its stat. */
static inline void srg_exemplars_describe(const struct srg_exemplars *all, size_t record,
                                          struct statreg_stat *stat)
{
    if (record < all->room && (stat->exemplar_count = all->by_record[record].count))
        stat->exemplars = all->by_record[record].items;
}

/* Keeps those that fit the `interval` between two stats, and that `earlier` did not have. */
void srg_exemplars_subtract(struct srg_exemplars *all, size_t record,
                            const struct statreg_stat *interval,
                            const struct statreg_stat *earlier);
/* False if out of memory, with nothing changed. */
bool srg_exemplars_copy(struct srg_exemplars *into, const struct srg_exemplars *from);
/* Keeps the room. */
void srg_exemplars_clear(struct srg_exemplars *all);
void srg_exemplars_free(struct srg_exemplars *all);

#endif
