/* rewrite.h - the steps that turn preprocessed CUDA into C or C++ that GCC accepts.
 *
 * Each works on tokens (token.h) and keeps every token of the user's at its own line and column.
 */
#ifndef CUEMU_CC_REWRITE_H
#define CUEMU_CC_REWRITE_H

#include "base/error.h"
#include "cc/token.h"

/* The preprocessor loses columns, which errors and findings underline. This reads the user's
 * files to put them back; what a macro made gets the column of the macro's name. */
void rewrite_columns(struct tokens *tokens);

/* k<<<grid, block>>>(args) becomes (cuemu_rt_push_launch(file, line, grid, block), k(args)).
 * The error for a malformed launch starts with its file and line. */
bool rewrite_launches(struct tokens *tokens, struct error *error);

/* An asm statement of known PTX instructions becomes calls of the functions in cuda/ptx.h.
 * Any other is left for the plugin, which refuses it if device code can reach it.
 * Returns whether anything changed. */
bool rewrite_ptx(struct tokens *tokens);

#endif
