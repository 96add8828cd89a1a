#include "common/filter.h"

#include <fnmatch.h>
#include <stdlib.h>

#include "common/message.h"

void filter_add(struct filter *filter, const char *pattern)
{
    filter->patterns =
        allocated(reallocarray(filter->patterns, filter->count + 1, sizeof *filter->patterns));
    filter->patterns[filter->count++] = pattern;
}

void filter_clear(struct filter *filter)
{
    free(filter->patterns);
    *filter = (struct filter){0};
}

bool filter_passes(const struct filter *filter, const char *key)
{
    bool all_exclude = true;
    for (size_t i = filter->count; i-- > 0;) {
        bool excludes = filter->patterns[i][0] == '!';
        if (fnmatch(filter->patterns[i] + excludes, key, 0) == 0)
            return !excludes;
        all_exclude &= excludes;
    }
    return all_exclude;
}
