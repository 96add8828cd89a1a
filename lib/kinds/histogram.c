/* Automatic buckets are at most 1/64 of their values wide, so a midpoint is within 0.8%. */
#include <math.h>
#include <sys/param.h>

#include "kinds/kinds.h"
#include "snapshot/buckets.h"

#if defined(__x86_64__)
#include <cpuid.h>

/* Asked once, at start-up: a hypervisor takes microseconds to answer. */
static bool can_inline;

__attribute__((constructor(101))) static void look_for_lzcnt(void)
{
    unsigned eax, ebx, ecx, edx;
    can_inline = __get_cpuid(0x80000001, &eax, &ebx, &ecx, &edx) && ecx & bit_LZCNT;
}
#else
static const bool can_inline = true;
#endif

void srg_record_histogram(const struct statreg_entry *entry, int64_t value, uint64_t index)
{
    if (value < 0) {
        srg_drop(entry->state->registry, SRG_DROP_NEGATIVE, 1);
        return;
    }
    const struct statreg_options *options = srg_entry_options(entry);
    struct statreg_cell_ *cell = srg_cell_of(entry->state, options->bound_count || !can_inline);
    index = srg_bucket_of(options, value);
    if (!cell || !srg_cell_reserve_bin(entry->state, cell, index))
        return;

    uint64_t offset = srg_cell_enter(cell);
    ++*statreg_bin_at_(statreg_pages_(cell)[index / STATREG_PAGE_BINS_], offset, index);
    statreg_bank_add_(statreg_bank_at_(cell, offset), value);
    statreg_bank_widen_(statreg_bank_at_(cell, offset), value);
    statreg_leave_(cell);
}

int statreg_histogram_open(statreg_histogram *histogram, statreg_registry *registry,
                           const char *name, const struct statreg_options *options)
{
    return srg_open_handle(&histogram->handle, registry, STATREG_HISTOGRAM, name, options);
}
