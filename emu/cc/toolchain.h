/* toolchain.h - where cuemu's own parts are, and which GCC its plugin fits.
 *
 * The strings last as long as the process.
 */
#ifndef CUEMU_CC_TOOLCHAIN_H
#define CUEMU_CC_TOOLCHAIN_H

#include "base/error.h"

struct toolchain {
    const char *prefix; /* the build tree or install prefix: it holds bin, lib and include */
    const char *plugin;
    const char *cc, *cxx; /* CUEMU_CC and CUEMU_CXX, or the compilers of cuemu's own build */
};

/* Looks in the folders above the running executable. */
const struct toolchain *toolchain_find(struct error *error);

/* Fails, saying what to do, if the compiler is missing or cannot load the plugin. This takes a run
 * of the compiler, so it is for explaining a failure. */
bool toolchain_check(const struct toolchain *toolchain, const char *compiler, struct error *error);

#endif
