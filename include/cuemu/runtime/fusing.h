/* fusing.h - what compiled code needs of the emulator to fuse a multiplication and an addition. */
#ifndef CUEMU_RUNTIME_FUSING_H
#define CUEMU_RUNTIME_FUSING_H

#include "../abi.h"

enum { CUEMU_FACTOR_SLOTS = 8 };

/* How a product crosses a call. A slot holds its two factors and its rounded value, a float at the
 * start of its double. It is read straight after the call or the return that it was written for,
 * and no other thread runs in between. */
struct cuemu_factors {
    /* For results, and for arguments that every caller writes. */
    double required[CUEMU_FACTOR_SLOTS][3];
    /* For other arguments. The callee leaves zeros, so a caller with no product writes nothing. */
    double optional[CUEMU_FACTOR_SLOTS][3];
};

extern CUEMU_EXPORT CUEMU_TLS struct cuemu_factors cuemu_rt_factors;

/* For a processor without the instruction. With these, a kernel's object links without -lm. */
CUEMU_EXPORT float cuemu_rt_fmaf(float x, float y, float z);
CUEMU_EXPORT double cuemu_rt_fma(double x, double y, double z);

#endif
