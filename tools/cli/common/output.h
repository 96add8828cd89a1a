/* Writing a page so that a failure leaves the old one whole. */
#ifndef CLI_REPORT_REPLACE_H
#define CLI_REPORT_REPLACE_H

#include "html/page.h"

/* Follows a link, and keeps a file's mode. A device or a pipe is written in place. 0 or -errno. */
int replace_with_page(const char *path, const struct page *page);

#endif
