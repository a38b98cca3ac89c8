/* Rows as they lie in a file: little-endian columns side by side, with no padding. Given rows in
 * the dataset's own type, HDF5 copies them and skips its slow conversion. Private to the store. */
#ifndef ADV_STORE_PACKING_H
#define ADV_STORE_PACKING_H

#include <hdf5.h>

#include "base/error.h"
#include "profile/table.h"

#define ADV_MAX_COLUMNS 64

struct adv_packing {
    const struct adv_schema *schema;
    uint16_t sizes[ADV_MAX_COLUMNS]; /* in bytes; 0 for a column that the file lacks */
};

/* With one byte for each text. */
void adv_packing_init(struct adv_packing *packing, const struct adv_schema *schema);

/* Widens the texts to hold table's. */
void adv_packing_fit(struct adv_packing *packing, const struct adv_table *table);

/* For reading schema's columns from a dataset of type stored. */
int adv_packing_match(struct adv_packing *packing, const struct adv_schema *schema, hid_t stored,
                      struct adv_error *err);

size_t adv_packing_row_size(const struct adv_packing *packing);
size_t adv_packing_text_size(const struct adv_packing *packing);

/* A new compound type, or a negative identifier. */
hid_t adv_packing_type(const struct adv_packing *packing);

/* Allocates nothing. A number that its column cannot hold becomes null. */
void adv_packing_pack(const struct adv_packing *packing, const union adv_cell *cells, size_t rows,
                      char *out);

/* Appends the rows to table. */
void adv_packing_unpack(const struct adv_packing *packing, const char *bytes, size_t rows,
                        struct adv_table *table);

#endif
