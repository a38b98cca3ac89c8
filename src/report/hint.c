#include "report/hint.h"

#include <inttypes.h>
#include <string.h>

#include "base/intern.h"
#include "base/shell.h"
#include "profile/pending.h"
#include "report/heading.h"
#include "report/names.h"

const char *adv_hint_project_argument(const char *file)
{
    const char *base = adv_name_base(file);

    if (strcmp(base, ADV_PROJECT_FILE) != 0)
        return file;
    if (base == file || strcmp(file, "./" ADV_PROJECT_FILE) == 0)
        return NULL;
    return base - file == 1 ? "/" : adv_intern_bytes(file, (size_t)(base - file) - 1);
}

static bool fits(const char *line)
{
    return adv_display_width(line) <= ADV_SCREEN_COLUMNS && !adv_display_needs_escapes(line);
}

/* With the short options if the long ones would not fit. */
static const char *command(const char *choice, const char *project)
{
    const char *whole =
        adv_intern_format("More: advmpi --report summary%s%s%s --report-output report.html", choice,
                          project ? " --project-dir " : "", project ? project : "");

    if (fits(whole) || !project)
        return whole;
    return adv_intern_format("More: advmpi -R summary%s -r %s --report-output report.html", choice,
                             project);
}

void adv_hint_append(struct adv_buffer *out, const struct adv_results *results,
                     const struct adv_run_result *run)
{
    const char *file = results->project_file ? results->project_file : ADV_PROJECT_FILE;
    const char *argument = adv_hint_project_argument(file);
    const char *verb = results->just_saved ? "Saved" : "From";
    bool several = run->id > 1 || (results->all_runs && results->all_runs->count > 1);
    const char *choice = several ? adv_intern_format(" --run %" PRId64, run->id) : "";
    const char *hint = command(choice, argument ? adv_shell_word(argument) : NULL);
    const char *both;

    if (!argument)
        file = ADV_PROJECT_FILE;
    both = results->just_saved ? adv_intern_format("%s %s. %s", verb, file, hint) : hint;
    if (fits(both)) {
        adv_buffer_printf(out, "%s\n", both);
        return;
    }
    /* A shortened path would make a command that looks right and fails. */
    if (!fits(hint))
        hint = command(choice, "PATH");
    adv_buffer_printf(out, "%s %s\n%s\n", verb,
                      adv_display_fit(file, ADV_SCREEN_COLUMNS - strlen(verb) - 1), hint);
}
