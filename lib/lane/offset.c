/* Tells position-independent code where the view is, if the library is part of the program. */
#include <statreg/private/lane.h>

intptr_t statreg_fixed_offset_;

#ifdef STATREG_INLINE_TLS_

#include <link.h>
#include <sys/auxv.h>

/* The linker defines it in each module. */
extern const ElfW(Ehdr) srg_own_header __asm__("__ehdr_start")
    __attribute__((visibility("hidden")));

/* A program's thread-locals are at the same offset in every thread. A plugin's need not be. */
__attribute__((constructor(101))) static void fix_offset_in_a_program(void)
{
    if (getauxval(AT_PHDR) == (uintptr_t)&srg_own_header + srg_own_header.e_phoff)
        statreg_fixed_offset_ = (char *)statreg_find_lane_view_() - statreg_thread_pointer_();
}

#endif
