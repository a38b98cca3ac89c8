/* The address ranges that .eh_frame describes: the only bounds that a stripped function has. */
#ifndef ADV_BINARY_EH_FRAME_H
#define ADV_BINARY_EH_FRAME_H

#include "binary/elf.h"
#include "binary/extents.h"

/* Adds one extent per entry, up to the first damage, and sorts them. */
void adv_eh_frame_read(const struct adv_elf *elf, struct adv_extents *frames);

#endif
