/* Usage: host [LIBRARY FUNCTION]...   Each library is unloaded before the next takes its place. */
#include <dlfcn.h>

int main(int argc, char **argv)
{
    for (int i = 1; i + 1 < argc; i += 2) {
        void *library = dlopen(argv[i], RTLD_NOW);
        void (*function)(void) = library ? (void (*)(void))dlsym(library, argv[i + 1]) : 0;
        if (!function)
            return 1;
        function();
        dlclose(library);
    }
    return 0;
}
