#ifndef SRG_REPORTER_EXIT_H
#define SRG_REPORTER_EXIT_H

#include <statreg/reporter.h>

/* It then reports once more at a normal exit of this process, unless it is stopped first. */
void srg_report_at_exit(statreg_reporter *reporter);

#endif
