/* A time, recorded through a handle of any kind. */
#include <statreg/group.h>

#include "kinds/kinds.h"
#include "registry/duration.h"

void statreg_record_duration(const struct statreg_handle *handle, int64_t ns)
{
    int64_t word;
    if (handle->entry_ && srg_duration_word(handle, ns, &word) &&
        !statreg_try_duration_((int)srg_entry_kind(handle->entry_), handle, 0, word, SIZE_MAX))
        statreg_record_slowly_(handle, word, SIZE_MAX, statreg_mirror_offset_());
}

void statreg_record_since(const struct statreg_handle *handle, uint64_t start)
{
    int64_t ns = (int64_t)(statreg_now() - start);
    statreg_record_duration(handle, ns < 0 ? statreg_duration_again_(handle, start) : ns);
}
