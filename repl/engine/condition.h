/* condition.h - whether a condition's names mean something where its breakpoint would test it. */
#ifndef CUEMU_REPL_ENGINE_CONDITION_H
#define CUEMU_REPL_ENGINE_CONDITION_H

#include "repl/engine/debugger.h"

/* One place that knows all the names is enough: a line may be in several templates or lambdas, and
 * a watchpoint may stop anywhere. Code whose lines are unknown gets the benefit of the doubt. */
bool condition_check(struct debugger *debugger, const struct breakpoint *breakpoint,
                     struct expr *condition, struct error *error);

#endif
