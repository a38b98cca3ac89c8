#include "report/unicode.h"

#include <locale.h>
#include <stdbool.h>
#include <wchar.h>

size_t adv_unicode_decode(const char *text, uint32_t *code)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    size_t length = 2 + (size_t)(bytes[0] >= 0xe0) + (size_t)(bytes[0] >= 0xf0);

    *code = bytes[0];
    if (bytes[0] < 0x80)
        return 1;
    if (bytes[0] < 0xc0 || bytes[0] > 0xf4)
        return 0;
    *code &= 0x7fU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        *code = *code << 6 | (bytes[i] & 0x3fU);
    }
    if (*code < least[length] || *code > 0x10ffff || (*code >= 0xd800 && *code <= 0xdfff))
        return 0;
    return length;
}

static bool reorders_text(uint32_t code)
{
    return (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
}

/* Batch jobs often run in the C locale while their logs are read in UTF-8, so the user's locale is
 * not asked. Where there is no UTF-8 locale at all, only ASCII counts as printable. */
int adv_unicode_width(uint32_t code)
{
    static locale_t utf8;
    static bool tried;
    locale_t previous;
    int width;

    if (code < 0xa0)
        return code >= 0x20 && code < 0x7f ? 1 : -1;
    if (!tried)
        utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    tried = true;
    if (!utf8 || reorders_text(code))
        return -1;
    previous = uselocale(utf8);
    width = wcwidth((wchar_t)code);
    uselocale(previous);
    return width;
}

void adv_unicode_repair(struct adv_buffer *out, const char *text)
{
    adv_buffer_append(out, "", 0);
    while (*text) {
        uint32_t code;
        size_t length = adv_unicode_decode(text, &code);

        adv_buffer_append(out, length ? text : "\xef\xbf\xbd", length ? length : 3);
        text += length ? length : 1;
    }
}
