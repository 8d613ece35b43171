/* rows.h - the benchmark's measures. Each prints its figures, and whether its target holds. */
#ifndef CUEMU_BENCH_ROWS_H
#define CUEMU_BENCH_ROWS_H

#include "support/workload.h"

/* The workloads that this run covers. */
struct selection {
    const struct workload *items[16];
    size_t count;
};

struct row {
    const char *name;
    const char *title;
    void (*run)(const struct selection *selection);
    bool by_kernel; /* it uses the selection */
};

extern const struct row rows[];
extern const size_t row_count;

#endif
