#include "binary/startup.h"

#include <gelf.h>
#include <string.h>

#include "binary/instruction.h"

#define MAX_ENTRY_BYTES 64

static bool is_operation(const uint8_t *bytes, size_t size, const char *opcode)
{
    return size == strlen(opcode) + sizeof(int32_t) && memcmp(bytes, opcode, strlen(opcode)) == 0;
}

/* The address that the instruction makes the first argument of a call, or 0. */
static uint64_t first_argument(const uint8_t *bytes, const struct adv_instruction *at)
{
    int32_t operand = 0;

    if (at->size > sizeof operand)
        memcpy(&operand, bytes + at->size - sizeof operand, sizeof operand);
    if (is_operation(bytes, at->size, "\x48\x8d\x3d")) /* lea operand(%rip), %rdi */
        return at->address + at->size + (uint64_t)(int64_t)operand;
    if (is_operation(bytes, at->size, "\x48\xc7\xc7") || /* mov $operand, %rdi */
        is_operation(bytes, at->size, "\xbf"))           /* mov $operand, %edi */
        return (uint32_t)operand;
    return 0;
}

/* The entry runs straight to a call of __libc_start_main(main, ...), and a trap follows that. */
static uint64_t find_main(const struct adv_elf *elf, uint64_t entry)
{
    size_t size;
    const uint8_t *bytes = adv_elf_bytes(elf, entry, &size);
    uint64_t argument = 0;
    bool called = false;

    for (size_t offset = 0; offset < size && offset < MAX_ENTRY_BYTES;) {
        struct adv_instruction at =
            adv_instruction_decode(bytes + offset, size - offset, entry + offset);

        if (called || (at.flow != ADV_FLOW_NEXT && at.flow != ADV_FLOW_CALL))
            return called && at.flow == ADV_FLOW_STOP ? argument : 0;
        called = at.flow == ADV_FLOW_CALL;
        if (!called)
            argument = first_argument(bytes + offset, &at);
        offset += at.size;
    }
    return 0;
}

const char *adv_startup_symbol(const struct adv_elf *elf, uint64_t address)
{
    GElf_Ehdr header;
    uint64_t main_address;

    if (!gelf_getehdr(adv_elf_handle(elf), &header) || header.e_entry == 0)
        return NULL;
    main_address = find_main(elf, header.e_entry);
    if (main_address == 0)
        return NULL;
    if (address == header.e_entry)
        return "_start";
    return address == main_address ? "main" : NULL;
}
