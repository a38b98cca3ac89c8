/* The environment in which the program runs: the user's, and what loads the PMPI layer. */
#ifndef ADV_COLLECT_ENVIRONMENT_H
#define ADV_COLLECT_ENVIRONMENT_H

/* A copy of ours that preloads the layer and names its shared memory; likewise for the agent,
 * unless that is NULL. Never freed. */
char **adv_environment_new(const char *layer, const char *shared_path, const char *agent,
                           const char *ring_path);

#endif
