#include "kinds/kinds.h"
#include "snapshot/buckets.h"

#ifdef STATREG_X86_64_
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
    (void)index;
    if (value < 0) {
        srg_drop(entry->state->registry, SRG_DROP_NEGATIVE, 1);
        return;
    }
    const struct statreg_options *options = srg_entry_options(entry);
    struct statreg_cell_ *cell = srg_cell_of(entry);
    if (!cell)
        return;
    uint64_t *words = srg_cell_enter(cell, can_inline && !options->bound_count);
    bool recorded = options->bound_count
                        ? srg_bins_record_in(words, cell, value, srg_bucket_of(options, value))
                        : srg_bins_record_automatic(words, cell, value);
    srg_cell_leave(words);
    if (!recorded)
        srg_drop(entry->state->registry, SRG_DROP_NO_MEMORY, 1);
}

int statreg_histogram_open(statreg_histogram *histogram, statreg_registry *registry,
                           const char *name, const struct statreg_options *options)
{
    return srg_open_handle(&histogram->handle, registry, STATREG_HISTOGRAM, name, options);
}
