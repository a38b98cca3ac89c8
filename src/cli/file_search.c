#include "cli/file_search.h"

#include "binary/search.h"
#include "merge/sources.h"

int adv_file_search_apply(const struct adv_options *options, bool lenient, struct adv_error *err)
{
    if (!options->source_text)
        adv_sources_withhold();
    for (size_t i = 0; i < options->search_dirs.count; i++) {
        struct adv_search_dir directory;
        if (adv_search_dir_parse(options->search_dirs.items[i], &directory, err) == 0 &&
            adv_search_dir_check(&directory, err) == 0)
            adv_search_add(&directory);
        else if (!lenient)
            return -1;
    }
    return 0;
}
