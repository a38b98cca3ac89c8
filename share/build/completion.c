/* Copies the bash completion from standard input to standard output, with the option table in
 * place of the marker. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/option_table.h"

#define MARKER "    : The build puts the option table here.\n"

static void print_actions(const char *dashes)
{
    const char *gap = "";

    for (const struct adv_option *option = adv_option_table; option->name; option++) {
        if (option->action) {
            printf("%s%s%s", gap, dashes, option->name);
            gap = " ";
        }
    }
}

static void print_options(const struct adv_option *action)
{
    printf("    options[%s]='--help", action->name);
    for (const struct adv_option *option = adv_option_table; option->name; option++) {
        if ((option->applies_to & ADV_FOR(action->action)) ||
            (option->joins_collect && action->action == ADV_ACTION_COLLECT) ||
            (action->joins_collect && option->action == ADV_ACTION_COLLECT))
            printf(" --%s%s", option->on_by_default ? "no-" : "", option->name);
    }
    puts("'");
}

static void print_values(const struct adv_option *option)
{
    size_t size = strlen(option->name);

    printf("    values[%s]='", option->name);
    if (option->choices) {
        for (const struct adv_choice *choice = option->choices; choice->name; choice++)
            printf("%s%s", choice == option->choices ? "" : " ", choice->name);
    } else if (option->kind == ADV_VALUE_ACTION) {
        print_actions("");
    } else if (option->suggestions) {
        fputs(option->suggestions, stdout);
    } else if (strstr(option->value_name, "PATH") || strstr(option->value_name, "FILE")) {
        /* A project may be a file too. */
        bool directory = size > 4 && strcmp(option->name + size - 4, "-dir") == 0 &&
                         strcmp(option->name, "project-dir") != 0;

        fputs(directory ? "<directory>" : "<file>", stdout);
    } else {
        fputs("<text>", stdout);
    }
    puts("'");
}

static void print_tables(void)
{
    fputs("    actions='", stdout);
    print_actions("--");
    puts("'");
    for (const struct adv_option *option = adv_option_table; option->name; option++) {
        if (option->action)
            print_options(option);
        if (option->letter)
            printf("    names[%s]=%s\n", option->letter, option->name);
        if (option->value_name)
            print_values(option);
    }
}

int main(void)
{
    char *line = NULL;
    size_t capacity = 0;

    while (getline(&line, &capacity, stdin) > 0) {
        if (strcmp(line, MARKER) == 0)
            print_tables();
        else
            fputs(line, stdout);
    }
    free(line);
    if (ferror(stdin) || fflush(stdout) != 0 || ferror(stdout)) {
        perror("completion");
        return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
