#include "common/base/utf8.h"

enum { LAST_CODE_POINT = 0x10FFFF };

size_t utf8_next(const char *text, size_t size, uint32_t *code_point)
{
    static const uint32_t smallest[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    const uint8_t *bytes = (const uint8_t *)text;

    *code_point = size > 0 ? bytes[0] : 0;
    if (*code_point < 0x80)
        return size > 0;
    const size_t length = bytes[0] >= 0xF0 ? 4 : bytes[0] >= 0xE0 ? 3 : 2;
    if (bytes[0] < 0xC0 || bytes[0] >= 0xF8 || length > size)
        return 0;
    uint32_t c = bytes[0] & (0x7Fu >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return 0;
        c = c << 6 | (bytes[i] & 0x3Fu);
    }
    if (c < smallest[length] || c > LAST_CODE_POINT || utf8_is_surrogate(c))
        return 0;
    *code_point = c;
    return length;
}

bool utf8_is_printable(uint32_t c)
{
    const bool control = c < 0x20 || (c >= 0x7F && c <= 0x9F);
    const bool reorders = (c >= 0x2028 && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
    return !control && !reorders && c != 0xFFFE && c != 0xFFFF;
}
