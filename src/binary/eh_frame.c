#include "binary/eh_frame.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <gelf.h>
#include <string.h>

#include "base/map.h"

#define FORMAT_BITS 0x0f
#define RELATIVE_BITS 0x70

struct cursor {
    const uint8_t *at;
    const uint8_t *end;
};

/* libdw splits the section into entries, but leaves their pointers encoded. */
static bool read_number(struct cursor *cursor, unsigned encoding, uint64_t *value)
{
    static const uint8_t sizes[FORMAT_BITS + 1] = {
        [DW_EH_PE_absptr] = 8, [DW_EH_PE_udata2] = 2, [DW_EH_PE_udata4] = 4, [DW_EH_PE_udata8] = 8,
        [DW_EH_PE_sdata2] = 2, [DW_EH_PE_sdata4] = 4, [DW_EH_PE_sdata8] = 8};
    size_t size = sizes[encoding & FORMAT_BITS];

    if (size == 0 || cursor->end - cursor->at < (ptrdiff_t)size)
        return false;
    *value = 0;
    memcpy(value, cursor->at, size);
    if ((encoding & DW_EH_PE_signed) && size < 8 && *value >> (8 * size - 1))
        *value |= UINT64_MAX << (8 * size);
    cursor->at += size;
    return true;
}

static unsigned address_encoding(const Dwarf_CIE *cie)
{
    if (cie->augmentation[0] != 'z' || !cie->augmentation_data)
        return DW_EH_PE_absptr;

    struct cursor cursor = {cie->augmentation_data,
                            cie->augmentation_data + cie->augmentation_data_size};
    uint64_t personality;

    for (const char *letter = cie->augmentation + 1; *letter && cursor.at < cursor.end; letter++) {
        if (*letter == 'S')
            continue;

        unsigned encoding = *cursor.at++;

        if (*letter == 'R')
            return encoding;
        if (*letter == 'P' && !read_number(&cursor, encoding, &personality))
            return DW_EH_PE_omit;
    }
    return DW_EH_PE_absptr;
}

/* For a file whose section headers were removed. */
static bool find_through_segment(const struct adv_elf *elf, uint64_t *address)
{
    GElf_Phdr segment;

    for (int i = 0; gelf_getphdr(adv_elf_handle(elf), i, &segment); i++) {
        size_t size = 0;
        const uint8_t *header =
            segment.p_type == PT_GNU_EH_FRAME ? adv_elf_bytes(elf, segment.p_vaddr, &size) : NULL;

        if (!header || size < 8 || (header[1] & RELATIVE_BITS) != DW_EH_PE_pcrel)
            continue;
        if (!read_number(&(struct cursor){header + 4, header + size}, header[1], address))
            return false;
        *address += segment.p_vaddr + 4;
        return true;
    }
    return false;
}

static void add_entry(struct adv_extents *frames, const Dwarf_FDE *fde, unsigned encoding,
                      uint64_t field_address)
{
    struct cursor cursor = {fde->start, fde->end};
    uint64_t start;
    uint64_t size;

    if (!read_number(&cursor, encoding, &start) || !read_number(&cursor, encoding, &size))
        return;
    if ((encoding & RELATIVE_BITS) == DW_EH_PE_pcrel)
        start += field_address;
    if (start && size)
        adv_extents_add(frames, start, start + size, 0);
}

void adv_eh_frame_read(const struct adv_elf *elf, struct adv_extents *frames)
{
    uint64_t address;
    uint64_t size = UINT64_MAX;
    size_t available;

    if (!adv_elf_section(elf, ".eh_frame", &address, &size) && !find_through_segment(elf, &address))
        return;

    const uint8_t *bytes = adv_elf_bytes(elf, address, &available);

    if (!bytes)
        return;

    Elf_Data data = {.d_buf = (void *)bytes, .d_size = size < available ? size : available};
    const unsigned char *ident = (const unsigned char *)elf_getident(adv_elf_handle(elf), NULL);
    struct adv_map encodings = {0};
    Dwarf_CFI_Entry entry;

    for (Dwarf_Off offset = 0, next;
         dwarf_next_cfi(ident, &data, true, offset, &next, &entry) == 0 && next > offset;
         offset = next) {
        if (dwarf_cfi_cie_p(&entry)) {
            adv_map_put(&encodings, offset, address_encoding(&entry.cie));
            continue;
        }

        int64_t encoding = adv_map_get(&encodings, entry.fde.CIE_pointer);

        if (encoding >= 0)
            add_entry(frames, &entry.fde, (unsigned)encoding,
                      address + (uint64_t)(entry.fde.start - bytes));
    }
    adv_map_free(&encodings);
    adv_extents_sort(frames);
}
