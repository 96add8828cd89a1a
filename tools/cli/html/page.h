/* The report's HTML page. */
#ifndef CLI_HTML_PAGE_H
#define CLI_HTML_PAGE_H

#include <stdio.h>

#include "html/periods.h"

struct page {
    const char *title;
    const statreg_snapshot *total;
    size_t snapshots; /* in the log */
    const struct periods *periods;
    const struct page *baseline; /* the run to compare with, or NULL */
};

/* Writes and flushes. Gives 0 or -errno. */
int write_page(const struct page *page, FILE *stream);

#endif
