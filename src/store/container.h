/* The HDF5 file around the tables, whether a project or a staged file. Private to the store. */
#ifndef ADV_STORE_CONTAINER_H
#define ADV_STORE_CONTAINER_H

#include <hdf5.h>

#include "base/error.h"

/* The values of the root's format attribute. */
#define ADV_PROJECT_FORMAT "advmpi"
#define ADV_STAGED_FORMAT "advmpi-staged"

/* Changes settings of the whole HDF5 library, so it is not for use inside a user's program. */
void adv_container_own_library(void);

/* "TEXT: what HDF5 said". Call it before any other HDF5 function, which would clear the cause. */
int adv_container_error(struct adv_error *err, const char *format, ...) ADV_PRINTF(2);

/* Closes an identifier of any kind, unless it is negative. */
void adv_container_release(hid_t id);

/* A new file access list: the 1.10 format, no locking and no chunk cache. */
hid_t adv_container_access(void);

/* Makes or empties the file, and marks it with format and our version. */
hid_t adv_container_create(const char *path, hid_t access, const char *format,
                           struct adv_error *err);

/* Opens a file with that mark. Errors do not name the file. */
hid_t adv_container_open(const char *path, unsigned mode, const char *format,
                         struct adv_error *err);

/* Opens parent's member, if it is of that kind and no link to elsewhere. Returns 1, 0 if there is
 * none, or -1. */
int adv_container_find(hid_t parent, const char *name, H5I_type_t kind, hid_t *member,
                       struct adv_error *err);

hid_t adv_container_add_group(hid_t parent, const char *name, struct adv_error *err);

#endif
