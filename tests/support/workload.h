/* workload.h - problems of any size for well-known kernels, with answers worked out on the CPU.
 *
 * The answers come from plain loops that share nothing with the kernels. Inputs are small whole
 * numbers wherever sums are taken, so that the answer does not depend on their order.
 */
#ifndef CUEMU_TESTS_WORKLOAD_H
#define CUEMU_TESTS_WORKLOAD_H

#include "base/words.h"

#include <stdbool.h>
#include <stddef.h>

/* A kernel parameter: an int if it has no elements, else a buffer. The first is the result. */
struct operand {
    const char *name;
    size_t count, element_size;
    void *data; /* of the result: what it should hold afterwards */
    int number;
};

struct problem {
    unsigned grid[2], block[2];
    struct operand operands[4];
    size_t operand_count;
    bool accumulates; /* the result starts as zeros */
};

struct workload {
    const char *name; /* the kernel's too */
    const char *source;
    void (*pose)(struct problem *problem, unsigned elements);
    bool is_linear; /* its threads and its work are in proportion to the elements */
    bool has_global_atomics;
};

extern const struct workload workloads[];
extern const size_t workload_count;

/* NULL if there is none of that name. */
const struct workload *workload_find(const char *name);

void problem_free(struct problem *problem);

/* Writes each buffer to the file PREFIX-NAME.bin. False, with errno set, if it cannot. */
bool problem_save(const struct problem *problem, const char *prefix);

/* Adds the flags of `cuemu run` that launch a saved problem, and that verify its result. */
void problem_add_launch(const struct problem *problem, const char *prefix, struct words *words);
void problem_add_expectation(const struct problem *problem, const char *prefix,
                             struct words *words);

#endif
