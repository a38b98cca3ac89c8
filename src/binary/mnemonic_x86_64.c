#include "binary/mnemonic.h"

#include <Zydis/Zydis.h>

#include "base/intern.h"
#include "base/memory.h"

static void init_formatter(ZydisFormatter *formatter)
{
    static const ZydisFormatterProperty off[] = {
        ZYDIS_FORMATTER_PROP_HEX_UPPERCASE,
        ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE,
        ZYDIS_FORMATTER_PROP_DISP_PADDING,
        ZYDIS_FORMATTER_PROP_IMM_PADDING,
    };

    ZydisFormatterInit(formatter, ZYDIS_FORMATTER_STYLE_INTEL);
    for (size_t i = 0; i < ADV_LENGTH(off); i++)
        ZydisFormatterSetProperty(formatter, off[i], 0);
}

const char *adv_mnemonic_of(const uint8_t *bytes, size_t size, uint64_t address)
{
    ZydisDecoder decoder;
    ZydisFormatter formatter;
    ZydisDecodedInstruction decoded;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    char text[256];

    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    init_formatter(&formatter);
    if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, bytes, size, &decoded, operands)) ||
        !ZYAN_SUCCESS(ZydisFormatterFormatInstruction(&formatter, &decoded, operands,
                                                      decoded.operand_count_visible, text,
                                                      sizeof text, address, NULL)))
        return adv_intern("(bad)");
    return adv_intern(text);
}
