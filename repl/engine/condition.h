/* condition.h - giving a breakpoint a condition whose names mean something where it is tested. */
#ifndef CUEMU_REPL_ENGINE_CONDITION_H
#define CUEMU_REPL_ENGINE_CONDITION_H

#include "repl/engine/debugger.h"

/* NULL removes the condition. One place that knows all the names is enough: a line may be in
 * several templates or lambdas, and a watchpoint may stop anywhere. Code whose lines are unknown
 * passes. */
bool condition_set(struct debugger *debugger, struct breakpoint *breakpoint, const char *text,
                   struct error *error);

#endif
