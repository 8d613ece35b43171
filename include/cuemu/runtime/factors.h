/* factors.h - how a product's factors cross a call, so that a sum on the other side can be fused.
 *
 * Compiled code alone uses this. It reads a slot straight after the call or the return that the
 * slot was written for, and no other thread runs in between.
 */
#ifndef CUEMU_RUNTIME_FACTORS_H
#define CUEMU_RUNTIME_FACTORS_H

enum { CUEMU_FACTOR_SLOTS = 8 };

/* A float lies at the start of its double. The callee zeroes the first factor of an argument, so
 * that a caller with no product to give need write nothing. */
struct cuemu_factors {
    double arguments[CUEMU_FACTOR_SLOTS][2];
    double results[CUEMU_FACTOR_SLOTS][2];
};

#endif
