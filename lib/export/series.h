/*
 * The Prometheus data model: which series a stat becomes, and what they are called. A series is
 * named from its own stat alone, so no other key can rename it. docs/prometheus.md has the rules,
 * and statreg/series.h their finer points.
 */
#ifndef SRG_EXPORT_SERIES_H
#define SRG_EXPORT_SERIES_H

#include <statreg/figures.h>
#include <statreg/series.h>

#include "export/output.h"

/* What a stat gives to one family. */
struct srg_part {
    enum statreg_metric_type type;
    enum statreg_figure figure; /* a sum brings its count along, and buckets bring both */
    const char *suffix;         /* "" for the main part */
    const char *note;           /* follows the stat's help */
};

/* Whether the part counts something, and so lacks the stat's unit. */
static inline bool srg_is_tally(const struct srg_part *part)
{
    return part->type == STATREG_METRIC_COUNTER && !statreg_figure_get_info(part->figure)->has_unit;
}

/* Takes the next part's figures out of a stat's set of them. NULL when no part is left. */
const struct srg_part *srg_take_part(enum statreg_kind kind, uint64_t *figures);

struct srg_base_unit {
    const char *name;  /* NULL if there is none that can be part of a name */
    unsigned decimals; /* a figure is divided by ten to this power */
};

struct srg_base_unit srg_base_unit(const struct statreg_stat *stat, const struct srg_part *part);

/*
 * name{labels}, in which a counter's name ends in _total. `keyed` forces the label statreg_key.
 * `out` has no stream, as the name is edited in it.
 */
void srg_put_series(struct srg_output *out, const struct statreg_stat *stat,
                    const struct srg_part *part, bool keyed);

/* Escapes the bytes in `special`: some of backslash, newline and quote. */
void srg_put_escaped(struct srg_output *out, const char *text, const char *special);
#define SRG_LABEL_SPECIAL "\\\n\""

/* If the first *length bytes of `name` end in _<word>, takes that off *length. */
bool srg_strip_word(const char *name, size_t *length, const char *word);
/* The same for any word that a family's samples may add to its name. Returns it, or NULL. */
const char *srg_strip_sample_word(const char *name, size_t *length);

#endif
