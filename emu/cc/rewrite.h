/* rewrite.h - the steps that turn preprocessed CUDA into C or C++ that GCC accepts.
 *
 * Each works on tokens (token.h) and keeps every token of the user's at its own line and column.
 */
#ifndef CUEMU_CC_REWRITE_H
#define CUEMU_CC_REWRITE_H

#include "base/error.h"
#include "base/words.h"
#include "cc/token.h"

/* The preprocessor loses columns, which errors and findings underline. This reads the user's
 * files to put them back; what a macro made gets the column of the macro's name. */
void rewrite_columns(struct tokens *tokens);

/* k<<<grid, block>>>(args) becomes (cuemu_rt_push_launch(file, line, grid, block), k(args)).
 * The error for a malformed launch starts with its file and line. */
bool rewrite_launches(struct tokens *tokens, struct error *error);

/* GCC takes alignas and [[attributes]] only at the start of a declaration, and nvcc among CUDA's
 * qualifiers too. This moves them to the start. */
void rewrite_attribute_order(struct tokens *tokens);

/* Under nvcc the host's compiler never sees device code. If `is_quiet`, this makes it count as a
 * system header's, of which GCC gives no warnings. Both sides need the step, since it moves columns
 * and a lambda is known by its column. */
void rewrite_device_code(struct tokens *tokens, bool is_quiet);

/* An asm statement of PTX becomes C. Any other gets the reason as a comment (cuemu/ptx/marks.h).
 * Adds the headers that the code needs and `headers` lacks, and returns whether there were any. */
bool rewrite_ptx(struct tokens *tokens, struct words *headers);

#endif
