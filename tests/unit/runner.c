#include "tests/unit/runner.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/memory.h"

static CU_pSuite suite;
static char *directory;
static uint64_t draws;

void test_register(const char *name, void (*body)(void))
{
    if (!suite && CU_initialize_registry() == CUE_SUCCESS)
        suite = CU_add_suite("unit", NULL, NULL);
    if (!suite || !CU_add_test(suite, name, body)) {
        fprintf(stderr, "cannot register %s: %s\n", name, CU_get_error_msg());
        exit(1);
    }
}

const char *test_directory(void)
{
    const char *parent = getenv("TMPDIR");

    if (!directory) {
        directory = adv_format("%s/advmpi-unit-XXXXXX", parent ? parent : "/tmp");
        if (!mkdtemp(directory)) {
            perror(directory);
            exit(1);
        }
    }
    return directory;
}

uint64_t test_random(uint64_t limit)
{
    return adv_hash_mix(0x5eed, ++draws) % limit;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

static int run(CU_pTest test, unsigned number)
{
    int passed;

    draws = 0;
    CU_run_test(suite, test);
    passed = CU_get_number_of_failures() == 0 && CU_get_number_of_asserts() > 0;
    printf("%s %u %s\n", passed ? "ok" : "not ok", number, test->pName);
    if (CU_get_number_of_asserts() == 0)
        printf("# it asserts nothing\n");
    for (CU_pFailureRecord failure = CU_get_failure_list(); failure; failure = failure->pNext)
        printf("# %s:%u: %s\n", failure->strFileName, failure->uiLineNumber, failure->strCondition);
    fflush(stdout);
    if (directory)
        nftw(directory, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    free(directory);
    directory = NULL;
    return passed;
}

int main(int argc, char **argv)
{
    unsigned count = 0;
    int failed = 0;

    for (CU_pTest test = suite ? suite->pTest : NULL; test; test = test->pNext) {
        if (argc < 2 || strstr(test->pName, argv[1]))
            failed |= !run(test, ++count);
    }
    printf("1..%u\n", count);
    CU_cleanup_registry();
    return failed || count == 0;
}
