/* The environment in which the program runs: the user's, and what loads the PMPI layer. */
#ifndef ADV_COLLECT_ENVIRONMENT_H
#define ADV_COLLECT_ENVIRONMENT_H

/* A copy of ours that preloads library and names the shared memory. Never freed. */
char **adv_environment_new(const char *library, const char *shared_path);

#endif
