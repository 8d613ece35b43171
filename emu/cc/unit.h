/* unit.h - one source file on its way to an object.
 *
 * A .cu file is compiled twice, once for each side, and the halves are joined. A C file gets the
 * device pass if it includes <cuemu/kernel.h> or goes into a kernel library, and so does the C
 * that a .ptx file is translated to.
 */
#ifndef CUEMU_CC_UNIT_H
#define CUEMU_CC_UNIT_H

#include <stdint.h>

#include "cc/gcc_flags.h"

struct pass {
    enum side side;
    char *file; /* preprocessed, and then rewritten */
    char *dependency_file;
};

struct unit {
    const char *source;
    enum language language;
    const char *target; /* the object that the dependencies are said to be of; may be NULL */

    struct pass passes[BUILD_MOST_COMMANDS];
    size_t pass_count;
    char *stand_in;              /* a file made from the source, which GCC reads instead; or NULL */
    struct nvcc_flags ptx_flags; /* for a .ptx file, in place of the build's */
    struct words ptx_headers;    /* what its asm statements need */
    uint64_t hash;               /* of the rewritten text */
};

/* Fill in the first members. It makes the stand-in, if there is to be one. */
bool unit_prepare(struct build *build, struct unit *unit, struct error *error);

/* Afterwards the passes' files hold all that the object depends on. */
bool unit_preprocess(struct build *build, struct unit *unit, struct error *error);

/* Coverage notes go to `notes_stem` with .gcno after it. */
bool unit_compile(struct build *build, const struct unit *unit, const char *object,
                  const char *notes_stem, struct error *error);

/* Appends the make rules for all passes, if the flags ask for dependencies. */
bool unit_dependencies(const struct unit *unit, struct text *rules, struct error *error);

void unit_free(struct unit *unit);

#endif
