#include "base/text.h"

#include <statreg/options.h>
#include <string.h>

#include "base/error.h"

size_t srg_utf8_decode(const char *text, uint32_t *character)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    uint32_t code = *character = bytes[0];
    if (code < 0x80)
        return 1;
    if (code < 0xc0 || code > 0xf4)
        return 0;
    size_t length = code < 0xe0 ? 2 : code < 0xf0 ? 3 : 4;
    code &= 0x7fU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3fU);
    }
    *character = code;
    bool surrogate = code >= 0xd800 && code <= 0xdfff;
    return code < least[length] || code > 0x10ffff || surrogate ? 0 : length;
}

int srg_check_text(const char *text)
{
    if (!text)
        return srg_fail(-EFAULT, "the key or name is NULL");
    if (!*text)
        return srg_fail(-EINVAL, "the key or name is empty");
    if (strnlen(text, STATREG_MAX_KEY + 1) > STATREG_MAX_KEY)
        return srg_fail(-ENAMETOOLONG, "the key or text is longer than 4096 bytes");
    while (*text) {
        uint32_t character;
        size_t length = srg_utf8_decode(text, &character);
        if (length == 0)
            return srg_fail(-EILSEQ, "the key or text is not valid UTF-8");
        text += length;
    }
    return 0;
}
