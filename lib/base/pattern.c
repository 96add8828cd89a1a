#include "base/pattern.h"

#include <fnmatch.h>

#include "base/error.h"
#include "base/text.h"

int srg_check_patterns(const char *const *patterns, size_t count)
{
    int error = count && !patterns ? srg_fail(-EFAULT, "the patterns are NULL") : 0;
    for (size_t i = 0; !error && i < count; i++)
        error = srg_check_text(patterns[i]);
    return error;
}

bool statreg_key_matches(const char *key, const char *const patterns[], size_t count)
{
    bool all_exclude = true;
    for (size_t i = count; i-- > 0;) {
        bool excludes = patterns[i][0] == '!';
        if (fnmatch(patterns[i] + excludes, key, 0) == 0)
            return !excludes;
        all_exclude &= excludes;
    }
    return all_exclude;
}
