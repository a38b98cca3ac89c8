#include "cli/unexpanded.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

#include "base/intern.h"

static bool starts_expansion(const char *path, const char *at)
{
    if (*at == '$')
        return isalpha((unsigned char)at[1]) || at[1] == '_' || at[1] == '{' || at[1] == '(';
    return *at == '~' && at == path;
}

int adv_unexpanded_refuse(const char *path, const char *directory, struct adv_error *err)
{
    for (const char *at = path; *at; at++) {
        int size = (int)strcspn(at, "/");
        const char *head;

        if (!starts_expansion(path, at))
            continue;
        head = adv_intern_bytes(path, (size_t)(at + size - path));
        if (directory && *path != '/')
            head = adv_intern_format("%s/%s", directory, head);
        if (access(head, F_OK) < 0)
            return adv_error_set(err,
                                 "'%.*s' was not expanded: no shell reads a multi-prog file or "
                                 "quoted text, so write the path out",
                                 size, at);
    }
    return 0;
}
