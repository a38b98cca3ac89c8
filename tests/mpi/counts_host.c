/* Runs the main of a shared object opened with RTLD_LOCAL, as Python brings in mpi4py. */
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    void *plugin = argc == 2 ? dlopen(argv[1], RTLD_NOW | RTLD_LOCAL) : NULL;
    int (*entry)(void) = plugin ? (int (*)(void))dlsym(plugin, "main") : NULL;

    if (!entry) {
        fprintf(stderr, "cannot run the plug-in: %s\n", dlerror());
        return 1;
    }
    return entry();
}
