/*
 * The Prometheus data model: which series a stat becomes, and what they are called. A series is
 * named from its own stat alone, so no other key can rename it. docs/prometheus.md has the rules.
 */
#ifndef SRG_EXPORT_SERIES_H
#define SRG_EXPORT_SERIES_H

#include "export/output.h"

enum srg_metric_type {
    SRG_METRIC_COUNTER,
    SRG_METRIC_GAUGE,
    SRG_METRIC_SUMMARY,
    SRG_METRIC_HISTOGRAM,
};

enum srg_figure {
    SRG_FIGURE_VALUE,
    SRG_FIGURE_REAL,
    SRG_FIGURE_DETAILS,
    SRG_FIGURE_SAMPLES, /* their sum and count, and a histogram's buckets */
    SRG_FIGURE_MIN,
    SRG_FIGURE_MAX,
    SRG_FIGURE_STDDEV,
    SRG_FIGURE_UPDATES,
    SRG_FIGURE_WARMUPS,
    SRG_FIGURE_WORK,
};

/* What a stat gives to one family. */
struct srg_part {
    enum srg_metric_type type;
    enum srg_figure figure;
    const char *suffix; /* "" for the main part */
    const char *note;   /* follows the stat's help */
};

/* Whether the part counts something, and so lacks the stat's unit. */
static inline bool srg_is_tally(const struct srg_part *part)
{
    return part->figure == SRG_FIGURE_UPDATES || part->figure == SRG_FIGURE_WARMUPS ||
           part->figure == SRG_FIGURE_WORK;
}

/* NULL past the stat's last part. */
const struct srg_part *srg_part_at(const struct statreg_stat *stat, size_t index);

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
