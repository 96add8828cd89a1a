/* Private: what STAT_REGION expands to. */
#ifndef STATREG_PRIVATE_REGION_H
#define STATREG_PRIVATE_REGION_H

#include <statreg/private/compiler.h>

#if defined(STATREG_GNU_) && !defined(STATREG_CHECK_HEADERS_)
#pragma GCC system_header
#endif

#ifndef STATREG_NO_LIBRARY_

STATREG_BEGIN_

struct statreg_visit_ {
    const statreg_region *region;
    uint64_t start;
};

STATREG_API void statreg_region_leave_(const struct statreg_visit_ *visit);

/* Finds the region before it reads the clock. */
STATREG_INLINE_ struct statreg_visit_ statreg_region_enter_(const statreg_region *region)
{
    struct statreg_visit_ visit = {region, statreg_start_time_()};
    return visit;
}

STATREG_END_

#endif

#ifndef STATREG_DISABLE
#define STATREG_REGION_(region) \
    STATREG_REGION_AS_(STATREG_PASTE_(statreg_visit_, __COUNTER__), region)
#define STATREG_REGION_AS_(visit, region)                                                       \
    const struct statreg_visit_ visit __attribute__((cleanup(statreg_region_leave_), unused)) = \
        statreg_region_enter_(region) STATREG_NO_JUMP_PAST_(visit)
#else
#define STATREG_REGION_(region) (0 ? (void)(const statreg_region *)(region) : (void)0)
#endif

#endif
