/* --events: the list as typed, to the codes that a collection opens. */
#ifndef ADV_CLI_EVENT_LIST_H
#define ADV_CLI_EVENT_LIST_H

#include "collect/collect.h"

/* text may be NULL. Every failure is a usage error. */
int adv_event_list_parse(const char *text, struct adv_event_list *list, struct adv_error *err);

#endif
