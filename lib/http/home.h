/* The page for people. */
#ifndef SRG_HTTP_HOME_H
#define SRG_HTTP_HOME_H

#include <stdio.h>

#include <statreg/base.h>

/* `asked` is the window as a client spelt it, which has been checked. */
int srg_write_home(const statreg_snapshot *recent, const statreg_snapshot *totals,
                   const char *asked, FILE *page);

#endif
