/* The layer's requests to its collector, by the protocol of profile/shared.h. */
#ifndef ADV_MPI_ASK_H
#define ADV_MPI_ASK_H

#include "profile/shared.h"

#include <stdbool.h>
#include <stddef.h>

/* What the collector has handed over with a yes. */
struct adv_handover {
    void *data;
    size_t size;
};

/* True for yes. A collector that fails to answer is noted, and not asked again. */
bool adv_ask(enum adv_request request);

/* Likewise, and on a yes maps the handover, for adv_handover_release. */
bool adv_ask_for(enum adv_request request, struct adv_handover *handover);
void adv_handover_release(struct adv_handover *handover);

#endif
