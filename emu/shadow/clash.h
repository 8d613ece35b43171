/* clash.h - whether accesses in two separate shadows would race, were nothing to order them. */
#ifndef CUEMU_SHADOW_CLASH_H
#define CUEMU_SHADOW_CLASH_H

#include "shadow/shadow.h"

bool clash_in_shadows(const struct shadow *a, const struct shadow *b);

#endif
