/* Built once for each -DWORK=name, so that two libraries have the same layout. */
#include "burn.h"

#ifndef WORK
#define WORK work
#endif

void WORK(void);

void WORK(void)
{
    burn(0.25);
}
