#include "mpi/lookup.h"

#include <dlfcn.h>
#include <link.h>
#include <stdbool.h>
#include <stddef.h>

void *adv_lookup_in(void *handle, const char *name)
{
    void *address = dlsym(handle, name);

    if (!address)
        dlerror();
    return address;
}

void *adv_lookup_object(const void *address)
{
    Dl_info info;
    struct link_map *object;
    void *handle;

    if (!dladdr1(address, &info, (void **)&object, RTLD_DL_LINKMAP))
        return NULL;
    handle = dlopen(object->l_name[0] ? object->l_name : NULL, RTLD_LAZY | RTLD_NOLOAD);
    if (!handle)
        dlerror();
    return handle;
}

static bool is_in_layer(const void *address)
{
    static const char marker;
    Dl_info theirs;
    Dl_info ours;

    return dladdr(address, &theirs) && dladdr(&marker, &ours) && theirs.dli_fbase == ours.dli_fbase;
}

/* Searches the object around address, and those that it needs. */
static void *lookup_from(const void *address, const char *name)
{
    void *handle = adv_lookup_object(address);
    void *found;

    if (!handle)
        return NULL;
    found = adv_lookup_in(handle, name);
    dlclose(handle);
    return found && !is_in_layer(found) ? found : NULL;
}

struct nth_object {
    unsigned left;
    const void *address;
};

static int pick_object(struct dl_phdr_info *info, size_t size, void *data)
{
    struct nth_object *nth = data;

    (void)size;
    nth->address = info->dlpi_phdr;
    return nth->left-- == 0;
}

/* One walk per object, because dlopen inside a walk can deadlock with another thread's. The first
 * object is the program, whose scope is the global one. */
static void *lookup_anywhere(const char *name)
{
    for (unsigned i = 1;; i++) {
        struct nth_object nth = {.left = i};
        void *found;

        if (!dl_iterate_phdr(pick_object, &nth))
            return NULL;
        found = lookup_from(nth.address, name);
        if (found)
            return found;
    }
}

void *adv_lookup(const char *name, const void *caller)
{
    void *found = adv_lookup_in(RTLD_NEXT, name);

    if (!found)
        found = lookup_from(caller, name);
    /* After a tail call, or through a foreign function interface, caller tells nothing. */
    if (!found)
        found = lookup_anywhere(name);
    if (found)
        adv_lookup_object(found);
    return found;
}
