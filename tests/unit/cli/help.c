#include <stdlib.h>
#include <string.h>

#include "cli/help.h"
#include "cli/option_table.h"
#include "tests/unit/runner.h"

static char *help_text(const char *action)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);

    adv_help_print(out, action);
    fclose(out);
    return text;
}

TEST(help_names_every_option_and_value_within_80_columns)
{
    char *text = help_text(NULL);
    char *rest = text;

    for (const struct adv_option *option = adv_option_table; option->name; option++) {
        CU_ASSERT_PTR_NOT_NULL(strstr(text, option->name));
        for (const struct adv_choice *choice = option->choices; choice && choice->name; choice++)
            CU_ASSERT_PTR_NOT_NULL(strstr(text, choice->name));
    }
    for (const char *line = strsep(&rest, "\n"); line; line = strsep(&rest, "\n"))
        CU_ASSERT(strlen(line) < 80);
    free(text);
}

TEST(help_on_an_action_has_only_its_options)
{
    char *text = help_text("collect");

    CU_ASSERT_PTR_NOT_NULL(strstr(text, "advmpi --collect TYPE [OPTIONS] [--] PROGRAM [ARGS]"));
    CU_ASSERT_PTR_NOT_NULL(strstr(text, "-r, --project-dir PATH"));
    CU_ASSERT_PTR_NOT_NULL(strstr(text, "--no-auto-finalize"));
    CU_ASSERT_PTR_NULL(strstr(text, "--limit"));
    free(text);
}
