#ifndef SRG_REPORTER_TEXTFILE_H
#define SRG_REPORTER_TEXTFILE_H

#include <stdio.h>

/* Copies Prometheus text, and labels the library's own series with the name of their file. */
void srg_label_own_series(FILE *stream, const char *text, const char *file_name);

#endif
