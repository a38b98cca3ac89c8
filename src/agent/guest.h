/* What the parts of the agent need to live in another's process. */
#ifndef ADV_AGENT_GUEST_H
#define ADV_AGENT_GUEST_H

#include <dlfcn.h>

#define ADV_INTERPOSER __attribute__((visibility("default")))

/* Other models may allocate on first use, which a signal handler must not. */
#define ADV_PER_THREAD _Thread_local __attribute__((tls_model("initial-exec")))

/* The definition that ours hides. Other libraries' constructors may call before ours has run. */
#define ADV_NEXT(function) \
    __extension__({ \
        static void *_Atomic next; \
        if (!next) \
            next = dlsym(RTLD_NEXT, #function); \
        (__typeof__(&(function)))next; \
    })

#endif
