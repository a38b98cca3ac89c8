/* Works in a function, and a thread, whose names mean something to other programs. The function
 * is compiled apart, with -DWORK and no debug data, which would give it its name in C. */
#include <sys/prctl.h>

#include "../../collect/programs/burn.h"

__attribute__((visibility("hidden"))) void work(void) __asm__("\"=SUM(1,2); </script>\"");

#ifdef WORK
void work(void)
{
    burn(0.1);
}
#else
int main(void)
{
    prctl(PR_SET_NAME, "@a,\"b\"\n\033[2J\xff");
    work();
    return 0;
}
#endif
