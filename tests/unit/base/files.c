#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "base/file.h"
#include "base/intern.h"
#include "tests/unit/runner.h"

TEST(directories_are_made_with_their_parents)
{
    const char *path = adv_intern_format("%s/a/b c/d", test_directory());

    CU_ASSERT_EQUAL(adv_file_make_directories(path), 0);
    CU_ASSERT_EQUAL(access(path, W_OK), 0);
    CU_ASSERT_EQUAL(adv_file_make_directories(path), 0);
    CU_ASSERT(adv_file_make_directories("/dev/null/x") < 0 && errno == ENOTDIR);
}

TEST(an_endless_file_is_refused_at_the_limit)
{
    struct adv_buffer contents = {0};

    CU_ASSERT(adv_file_read("/dev/zero", 100000, &contents) < 0 && errno == EFBIG);
    adv_buffer_free(&contents);
}

TEST(an_overlong_context_does_not_push_out_the_cause)
{
    struct adv_error err;

    adv_error_set(&err, "the disk is full");
    adv_error_prefix(&err, "cannot save %5000s", "x");
    CU_ASSERT_PTR_NOT_NULL(strstr(err.text, ": the disk is full"));
}
