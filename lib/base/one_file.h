/*
 * Comes first when the core is compiled as one file. These are what single sources define before
 * they include a public header, which another source would by then have included.
 */
#ifndef SRG_ONE_FILE_H
#define SRG_ONE_FILE_H

#define STATREG_PUBLIC_CLOCK_
#define STATREG_PUBLIC_SCOPE_
#define STATREG_PUBLIC_UPDATE_
#define STATREG_PROVIDER_ "libstatreg"

#endif
