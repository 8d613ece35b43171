/* gcc_flags.h - the flags that GCC gets for each pass over a source file. */
#ifndef CUEMU_CC_GCC_FLAGS_H
#define CUEMU_CC_GCC_FLAGS_H

#include "cc/build.h"

enum side {
    SIDE_HOST,   /* the host's half of a .cu file */
    SIDE_DEVICE, /* the other half, or a C file with kernels */
    SIDE_PLAIN,  /* ordinary C or C++ */
};

/* Each appends flags alone, without the compiler or any file. */
void gcc_flags_add_preprocessing(const struct build *build, enum language language, enum side side,
                                 struct words *command);
void gcc_flags_add_compiling(const struct build *build, enum language language, enum side side,
                             struct words *command);

/* What `cuemu cc --cflags` prints. */
void gcc_flags_add_cflags(const struct build *build, struct words *command);

#endif
