/* Copies a man page from standard input to standard output, and fills in each line that holds only
 * a marker from the option table. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "cli/option_table.h"

static void print_escaped(const char *text, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        if (text[i] == '\'')
            fputs("\\(aq", stdout);
        else if (text[i] == '\\')
            fputs("\\e", stdout);
        else if (text[i] == '-')
            fputs("\\-", stdout);
        else
            putchar(text[i]);
    }
}

/* "\&" keeps a leading dot from being read as a request. */
static void print_line(const char *text)
{
    fputs("\\&", stdout);
    print_escaped(text, strlen(text));
    putchar('\n');
}

/* What is typed as it stands is bold, and what stands for something else is italic. */
static void print_syntax(const char *text)
{
    while (*text) {
        size_t size = strcspn(text, " ,[]=");
        size_t gap = strspn(text + size, " ,[]=");

        fputs(isupper((unsigned char)*text) ? "\\fI" : "\\fB", stdout);
        print_escaped(text, size);
        printf("\\fR%.*s", (int)gap, text + size);
        text += size + gap;
    }
    putchar('\n');
}

static void print_option(const struct adv_option *option)
{
    char *label = adv_option_label(option);
    char *description = adv_option_description(option);

    puts(".TP");
    print_syntax(label);
    print_line(description);
    for (const struct adv_choice *choice = option->choices; choice && choice->name; choice++) {
        puts(".RS\n.TP 20");
        print_syntax(choice->name);
        print_line(choice->help);
        puts(".RE");
    }
    free(label);
    free(description);
}

static void print_title(void)
{
    puts(".TH ADVMPI 1 \"\" \"" PACKAGE_STRING "\" \"User Commands\"");
}

static void print_synopsis(void)
{
    for (const struct adv_option *option = adv_option_table; option->name; option++) {
        if (option->action) {
            char *synopsis = adv_option_synopsis(option);

            puts(".br\n.B advmpi");
            print_syntax(synopsis);
            free(synopsis);
        }
    }
}

static void print_options(void)
{
    unsigned heading = 0;

    puts(".SS Actions");
    for (const struct adv_option *option = adv_option_table; option->name; option++) {
        if (option->applies_to != heading) {
            char *actions = adv_option_actions(option);

            fputs(".SS With ", stdout);
            print_line(actions);
            free(actions);
            heading = option->applies_to;
        }
        print_option(option);
    }
}

static void expand(const char *line)
{
    static const struct {
        const char *line;
        void (*print)(void);
    } markers[] = {
        {"@TITLE@\n", print_title},
        {"@SYNOPSIS@\n", print_synopsis},
        {"@OPTIONS@\n", print_options},
    };

    for (size_t i = 0; i < ADV_LENGTH(markers); i++) {
        if (strcmp(line, markers[i].line) == 0) {
            markers[i].print();
            return;
        }
    }
    fputs(line, stdout);
}

int main(void)
{
    char *line = NULL;
    size_t capacity = 0;

    while (getline(&line, &capacity, stdin) > 0)
        expand(line);
    free(line);
    if (ferror(stdin) || fflush(stdout) != 0 || ferror(stdout)) {
        perror("manpage");
        return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
