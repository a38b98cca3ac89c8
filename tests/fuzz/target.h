/* What libFuzzer asks of a target. A broken promise aborts, as a crash would. */
#ifndef ADV_TESTS_FUZZ_TARGET_H
#define ADV_TESTS_FUZZ_TARGET_H

#undef NDEBUG
#include <assert.h>
#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
