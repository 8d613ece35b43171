/* plain_kernels.h - structs that a calling convention passes in different ways. */
#ifndef CUEMU_TESTS_PLAIN_KERNELS_H
#define CUEMU_TESTS_PLAIN_KERNELS_H

struct mixed {
    float real;
    int bits : 5;
    double wide;
};

struct large {
    short at[20];
};

union either {
    float real;
    int whole;
};

struct __attribute__((aligned(16))) lone {
    float only;
};

#endif
