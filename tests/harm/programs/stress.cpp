// Threads that keep the loader's, the unwinder's and the allocator's locks busy. The argument is a
// library with a function named work.
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <dlfcn.h>
#include <execinfo.h>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

namespace
{

const char *library;
std::atomic<int> failures;

void load()
{
    void *handle = dlopen(library, RTLD_NOW);

    if (!handle) {
        failures++;
        return;
    }
    reinterpret_cast<void (*)()>(dlsym(handle, "work"))();
    dlclose(handle);
}

void throw_and_catch()
{
    try {
        throw std::runtime_error(std::string(100, 'x'));
    } catch (const std::runtime_error &error) {
        failures += error.what()[99] != 'x';
    }
}

void trace()
{
    void *frames[32];

    failures += backtrace(frames, 32) < 3;
}

void allocate()
{
    for (size_t size = 8; size < 1 << 20; size *= 3) {
        void *volatile block = malloc(size);
        free(block);
    }
}

void repeat()
{
    while (clock() < CLOCKS_PER_SEC / 4) {
        load();
        for (int i = 0; i < 10; i++) {
            throw_and_catch();
            trace();
            allocate();
        }
    }
}

} // namespace

int main(int, char **argv)
{
    std::vector<std::thread> threads(4);

    library = argv[1];
    for (auto &thread : threads)
        thread = std::thread(repeat);
    for (auto &thread : threads)
        thread.join();
    printf("%d failures, %s\n", failures.load(),
           dlopen(library, RTLD_NOW | RTLD_NOLOAD) ? "loaded" : "unloaded");
    return 0;
}
