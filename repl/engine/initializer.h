/* initializer.h - whether a local is still waiting for its first value.
 *
 * Until then its slot holds whatever was on the stack, which would pass for a value. DWARF does not
 * say where a declaration ends, so the source is asked; without it only whole lines count.
 */
#ifndef CUEMU_REPL_ENGINE_INITIALIZER_H
#define CUEMU_REPL_ENGINE_INITIALIZER_H

#include "repl/engine/frames.h"

bool initializer_is_ahead(const struct frame *frame, const struct local *local);

#endif
