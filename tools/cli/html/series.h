#ifndef CLI_HTML_SERIES_H
#define CLI_HTML_SERIES_H

#include <stdio.h>

#include "html/periods.h"

/* Writes the JSON members "periods" and "series", which page/series.js reads. */
void write_series(const struct periods *periods, const statreg_snapshot *total, FILE *stream);

#endif
