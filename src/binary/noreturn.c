#include "binary/noreturn.h"

#include <fnmatch.h>

#include "base/memory.h"

/* Functions that end the program or throw are short, so long ones are not worth decoding. */
#define MAX_CALLEE_BYTES 4096

static bool is_known(const char *symbol)
{
    static const char *const patterns[] = {"abort",
                                           "exit",
                                           "_exit",
                                           "_Exit",
                                           "quick_exit",
                                           "pthread_exit",
                                           "err",
                                           "errx",
                                           "longjmp",
                                           "_longjmp",
                                           "siglongjmp",
                                           "__longjmp_chk",
                                           "__assert_fail",
                                           "__stack_chk_fail",
                                           "__cxa_throw*",
                                           "__cxa_rethrow",
                                           "__cxa_bad_*",
                                           "__cxa_call_unexpected",
                                           "_Unwind_Resume",
                                           "_ZSt9terminatev",
                                           "_ZSt[0-9]*__throw_*",
                                           "_ZSt21__glibcxx_assert_fail*",
                                           "_gfortran_stop_*",
                                           "_gfortran_error_stop_*",
                                           "_gfortran_runtime_error*",
                                           "_gfortran_os_error*",
                                           "_gfortran_abort",
                                           "_gfortran_exit_*"};

    for (size_t i = 0; symbol && i < ADV_LENGTH(patterns); i++)
        if (patterns[i][0] == symbol[0] && fnmatch(patterns[i], symbol, 0) == 0)
            return true;
    return false;
}

static bool has_no_way_out(const struct adv_elf *elf, const struct adv_function *function)
{
    size_t held;
    const uint8_t *bytes = adv_elf_bytes(elf, function->start, &held);
    size_t size = function->end - function->start;
    struct adv_instruction last = {0};
    bool jumps_away = false;

    if (size > held || size > MAX_CALLEE_BYTES)
        return false;
    for (size_t offset = 0; offset < size; offset += last.size) {
        last = adv_instruction_decode(bytes + offset, size - offset, function->start + offset);
        if (last.flow == ADV_FLOW_RETURN || last.flow == ADV_FLOW_INDIRECT_JUMP)
            return false;
        if (adv_instruction_jumps(&last) && last.target - function->start >= size)
            jumps_away = true;
    }
    /* Assembly may run on into the next function. */
    return !jumps_away && last.flow != ADV_FLOW_NEXT && last.flow != ADV_FLOW_BRANCH;
}

static bool judge(struct adv_callees *callees, const struct adv_instruction *call)
{
    struct adv_import callee = {NULL, call->target};
    struct adv_function function;

    if (call->through_slot)
        callee = adv_imports_slot(callees->imports, call->target);
    else
        adv_imports_stub_at(callees->imports, call->target, &function, &callee);
    if (is_known(callee.symbol))
        return true;
    return adv_elf_function_at(callees->elf, callee.address, &function) &&
           function.start == callee.address &&
           (is_known(function.symbol) || has_no_way_out(callees->elf, &function));
}

bool adv_call_never_returns(struct adv_callees *callees, const struct adv_instruction *call)
{
    int64_t verdict = call->target ? adv_map_get(&callees->verdicts, call->target) : 0;

    if (verdict < 0) {
        verdict = judge(callees, call);
        adv_map_put(&callees->verdicts, call->target, verdict);
    }
    return verdict != 0;
}
