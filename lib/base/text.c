#include "base/text.h"

#include <statreg/options.h>
#include <string.h>

#include "base/error.h"

int srg_check_text(const char *text)
{
    if (!text)
        return srg_fail(-EFAULT, "the key or name is NULL");
    if (!*text)
        return srg_fail(-EINVAL, "the key or name is empty");
    size_t left = strnlen(text, STATREG_MAX_KEY + 1);
    if (left > STATREG_MAX_KEY)
        return srg_fail(-ENAMETOOLONG, "the key or text is longer than 4096 bytes");
    for (uint64_t word; left >= sizeof word; text += sizeof word, left -= sizeof word) {
        memcpy(&word, text, sizeof word);
        if (word & UINT64_C(0x8080808080808080))
            break;
    }
    while (*text) {
        uint32_t character;
        size_t length = srg_utf8_decode(text, &character);
        if (length == 0)
            return srg_fail(-EILSEQ, "the key or text is not valid UTF-8");
        text += length;
    }
    return 0;
}
