/*
 * Keeps libstatreg.so's thread-locals in static TLS, where an update needs no call to find them.
 * In the archive it would do so to every plugin that holds it, and dlopen has room for only a few.
 */
#include <statreg/private/lane.h>

#ifdef STATREG_INLINE_TLS_

__attribute__((constructor(101))) static void fix_offset_in_the_shared_library(void)
{
    statreg_fixed_offset_ = statreg_linked_offset_();
}

#elif defined(__GLIBC__)

extern __thread struct statreg_lane_view_ statreg_thread_
    __attribute__((tls_model("initial-exec")));

/* One such use is enough. */
__attribute__((used)) static void *ask_for_static_tls(void)
{
    return &statreg_thread_;
}

#endif
