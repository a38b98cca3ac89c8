/* From the linker's symbols to the names that users wrote. */
#ifndef ADV_BINARY_NAMES_H
#define ADV_BINARY_NAMES_H

#include <stdbool.h>
#include <stddef.h>

#define ADV_MAX_NAME_BYTES 1000
/* Follows the name of the function that a parallel region was outlined from. */
#define ADV_OPENMP_MARK " [OpenMP]"

/* Demangled, without parameters, symbol version or the suffix of a clone. Interned. */
const char *adv_name_of_symbol(const char *symbol, bool fortran);

/* How much of a symbol all clones and parts of its function have in common. */
size_t adv_name_stem_length(const char *symbol);

/* Interned, and cut to ADV_MAX_NAME_BYTES at a character's boundary. */
const char *adv_name_capped(const char *name);

#endif
