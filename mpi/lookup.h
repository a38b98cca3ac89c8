/* Finds symbols of the libraries that the program has loaded, without loading any. */
#ifndef ADV_MPI_LOOKUP_H
#define ADV_MPI_LOOKUP_H

/* The definition of name that the code at caller would reach without us, also in a library opened
 * with RTLD_LOCAL; or NULL. The library that holds it stays loaded from then on. */
void *adv_lookup(const char *name, const void *caller);

/* A dlopen handle on the loaded object around address, or NULL. */
void *adv_lookup_object(const void *address);

/* dlsym, leaving nothing behind for the program's dlerror. */
void *adv_lookup_in(void *handle, const char *name);

#endif
