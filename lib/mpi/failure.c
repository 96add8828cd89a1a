#include "failure.h"

#include <stdio.h>
#include <string.h>

enum {
    KEY_SHOWN = 120
};

int srg_fail_copying(int error, const char reason[SRG_REASON_SIZE])
{
    static _Thread_local char kept[SRG_REASON_SIZE];
    return statreg_fail(error, memcpy(kept, reason, sizeof kept));
}

int srg_blame_key(int error, const char *key)
{
    char shown[KEY_SHOWN + 1] = "", reason[SRG_REASON_SIZE] = "";

    /* Callers print explanations as they are, so only printable ASCII gets in. */
    for (size_t i = 0; i < KEY_SHOWN && key[i]; i++)
        shown[i] = (char)(key[i] >= ' ' && key[i] <= '~' ? key[i] : '?');
    snprintf(reason, sizeof reason, "%s: %s", statreg_last_error(), shown);
    return srg_fail_copying(error, reason);
}
