#include <string.h>

#include "slurm/multiprog.h"
#include "tests/unit/runner.h"

static struct adv_multiprog_command command;
static struct adv_error err;

static bool refuses(const char *text, const char *reason)
{
    return adv_multiprog_parse(text, strlen(text), 0, 4, &command, &err) < 0 &&
           strstr(err.text, reason);
}

TEST(a_file_reads_the_same_however_it_was_saved)
{
    static const char *const files[] = {
        "0 a\n1-3 b \\\n%t\n",
        "\xef\xbb\xbf"
        "0\ta\r\n\r\n1-3\tb \\\r\n%t",
        "0 a\r1-3 b \\\r%t\r",
    };

    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        CU_ASSERT_FATAL(adv_multiprog_parse(files[i], strlen(files[i]), 2, 4, &command, &err) == 0);
        CU_ASSERT_STRING_EQUAL(command.argv[0], "b");
        CU_ASSERT_STRING_EQUAL(command.argv[1], "2");
        CU_ASSERT_PTR_NULL(command.argv[2]);
        adv_multiprog_command_free(&command);
    }
}

TEST(a_bad_file_is_refused_with_its_line)
{
    CU_ASSERT(refuses("", "no ranks"));
    CU_ASSERT(refuses("0 a\n\n1-3\n", "line 3: it names no program"));
    CU_ASSERT(refuses("0 a\n1-3 b 'c\n", "line 2: a single quote"));
    CU_ASSERT(refuses("0-2 a\n2-3 b\n", "line 2: rank 2 is also on line 1"));
    CU_ASSERT(refuses("0,2-3 a\n", "no line is for rank 1"));
    CU_ASSERT(refuses("* a\n0 b\n", "line 2: no ranks may follow"));
    CU_ASSERT(refuses("* a 5%\n", "line 1: it ends in a lone %"));
    CU_ASSERT(adv_multiprog_parse("\xff\xfe*\0 \0a\0", 8, 0, 4, &command, &err) < 0);
    CU_ASSERT_PTR_NOT_NULL(strstr(err.text, "UTF-16"));
}

TEST(random_arguments_come_back_from_a_written_file)
{
    static const char letters[] = "at o%'\"\\#\t\r$\xff";
    static char words[3][9000];

    for (int round = 0; round < 300; round++) {
        const char *argv[] = {"app", words[0], words[1], words[2], NULL};
        struct adv_rankset ranks = {0};
        struct adv_buffer file = {0};

        for (int i = 0; i < 3; i++) {
            size_t size = test_random(round % 10 ? 6 : sizeof words[i]);

            words[i][size] = '\0';
            while (size > 0)
                words[i][--size] = letters[test_random(sizeof letters - 1)];
        }
        adv_rankset_add(&ranks, 0, 3);
        CU_ASSERT_FATAL(adv_multiprog_write(&file, &ranks, argv, &err) == 0);
        CU_ASSERT_FATAL(adv_multiprog_parse(file.bytes, file.size, 1, 4, &command, &err) == 0);
        for (int i = 0; i < 4; i++)
            CU_ASSERT_STRING_EQUAL(command.argv[i], argv[i]);
        CU_ASSERT_PTR_NULL(command.argv[4]);
        adv_multiprog_command_free(&command);
        adv_rankset_free(&ranks);
        adv_buffer_free(&file);
    }
}
