/* columns data|reports <PAGE: prints a page of the manual, with the reference at its end made anew
 * from the schemas. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "profile/results.h"
#include "profile/run.h"

#define MARKER "<!-- The rest is generated from the schemas, by make update-docs. -->\n"

static const char *const type_names[] = {
    [ADV_TYPE_INT] = "int64", [ADV_TYPE_SMALL] = "int32",  [ADV_TYPE_BOOL] = "boolean",
    [ADV_TYPE_REF] = "row",   [ADV_TYPE_REAL] = "float64", [ADV_TYPE_TEXT] = "text",
};

static void print_cell(const char *text)
{
    for (; *text; text++) {
        if (strchr("\\|*<`", *text))
            putchar('\\');
        putchar(*text);
    }
}

static void print_table(const struct adv_schema *schema, const char *group, const char *description)
{
    printf("\n### %s%s\n\n", group, schema->name);
    if (description)
        printf("Shows %s.\n\n", description);
    printf("| Column | Type | Meaning |\n|---|---|---|\n");
    for (size_t c = 0; c < schema->width; c++) {
        const struct adv_column *column = &schema->columns[c];
        printf("| `%s` | %s", column->name, type_names[column->type]);
        if (column->type == ADV_TYPE_REF)
            printf(" of `%s`", adv_profile_schema(column->target)->name);
        printf(" | ");
        print_cell(column->meaning);
        printf(" |\n");
    }
}

static void print_data(void)
{
    print_table(&adv_origin_schema, "", NULL);
    for (int id = 0; id < ADV_TABLE_COUNT; id++)
        print_table(adv_profile_schema(id), "data/", NULL);
}

#define DESCRIPTION(ident, name, description) description,

static void print_reports(void)
{
    static const char *const descriptions[] = {ADV_REPORTS(DESCRIPTION)};

    for (int report = 0; report < ADV_REPORT_COUNT; report++)
        print_table(adv_report_schema(report), "", descriptions[report]);
}

int main(int argc, char **argv)
{
    char *line = NULL;
    size_t capacity = 0;

    if (argc != 2 || (strcmp(argv[1], "data") != 0 && strcmp(argv[1], "reports") != 0)) {
        fputs("usage: columns data|reports <PAGE\n", stderr);
        return 2;
    }
    while (getline(&line, &capacity, stdin) > 0 && strcmp(line, MARKER) != 0)
        fputs(line, stdout);
    free(line);
    fputs(MARKER, stdout);
    if (strcmp(argv[1], "data") == 0)
        print_data();
    else
        print_reports();
    return fflush(stdout) != 0 || ferror(stdout);
}
