/* overrun_hint.h - what all the accesses of an out-of-bounds finding suggest together. */
#ifndef CUEMU_CHECK_OVERRUN_HINT_H
#define CUEMU_CHECK_OVERRUN_HINT_H

#include "core/findings.h"

/* Words the finding's hint and its note on hardware from the reach of its accesses so far. */
void overrun_hint_explain(const struct launch *launch, struct tally *tally);

#endif
