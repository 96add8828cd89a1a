/*
 * All of a Prometheus page that does not depend on figures: its series, named and sorted into
 * families. It is made once for each catalog. Details are not in it, as they may be named later.
 */
#ifndef SRG_EXPORT_PAGE_H
#define SRG_EXPORT_PAGE_H

#include "export/series.h"
#include "snapshot/catalog.h"

struct srg_series {
    const char *text; /* name{labels} */
    const struct srg_part *part;
    uint32_t stat; /* its index in the snapshot */
    uint32_t length;
    uint16_t name_length;
    uint8_t decimals;
    bool bare_counter; /* its figure is a counter's value, unscaled */
    bool keyed;
};

/* The series of one name. */
struct srg_page_family {
    const struct srg_series *first, *end;
    const char *help, *note;
    const char *unit;     /* that ends the name, if all series agree on it */
    const char *odd_unit; /* that a name cannot hold, so that it goes in the help */
    bool mixed;           /* its series differ in type */
    bool shadowed;        /* a counter whose name without _total belongs to another family */
    bool steady, fine;    /* is_steady and can_rebin of struct statreg_metric */
};

struct srg_page {
    struct srg_attachment attachment;
    struct srg_output text; /* each series, and a NUL after it */
    struct srg_series *series;
    struct srg_page_family *families;
    size_t series_count, family_count;
    uint64_t edition; /* that no other page has had */
};

/* Valid while the snapshot is unchanged. Threads may overlap. NULL if out of memory. */
const struct srg_page *srg_page_of(const statreg_snapshot *snapshot);

#endif
