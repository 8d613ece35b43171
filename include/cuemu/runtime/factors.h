/* factors.h - how a product's factors cross a call, so that a sum on the other side can be fused.
 *
 * Compiled code alone uses this. It reads a slot straight after the call or the return that the
 * slot was written for, and no other thread runs in between.
 */
#ifndef CUEMU_RUNTIME_FACTORS_H
#define CUEMU_RUNTIME_FACTORS_H

enum { CUEMU_FACTOR_SLOTS = 8 };

/* A slot holds two factors and their rounded product. A float lies at the start of its double. */
struct cuemu_factors {
    /* For results, and for arguments that every caller writes. */
    double required[CUEMU_FACTOR_SLOTS][3];
    /* For other arguments. The callee leaves zeros, so a caller with no product writes nothing. */
    double optional[CUEMU_FACTOR_SLOTS][3];
};

#endif
