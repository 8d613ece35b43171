/* declarations.h - making a source file that is wanted only for its kernels' signatures compile. */
#ifndef CUEMU_CC_DECLARATIONS_H
#define CUEMU_CC_DECLARATIONS_H

#include "cc/token.h"

enum prototype_mode {
    PROTOTYPE_NONE,
    PROTOTYPE_WHOLE_FILE,
    PROTOTYPE_DECLARATIONS, /* for a file that needs what cuemu lacks, such as a library's header */
};

/* Gives an empty body to each kernel that the preprocessed text only declares. */
void declarations_define_kernels(struct tokens *tokens);

/* Appends the source text's macros, its constant variables, the declarations of its kernels with
 * this symbol's name (or of all, for NULL), and the types that these need. */
void declarations_extract(const struct text *source, const char *symbol, struct text *out);

#endif
