/* trial.h - a workload at one size, with its inputs on disk and its library built. */
#ifndef CUEMU_BENCH_TRIAL_H
#define CUEMU_BENCH_TRIAL_H

#include "bench/measure.h"

struct trial {
    const struct workload *workload;
    unsigned elements;
    struct problem problem; /* without its data */
    char prefix[512];
};

enum variant {
    VARIANT_CHECKED, /* -O2, all checks, one worker; the others differ from it in one thing */
    VARIANT_UNCHECKED,
    VARIANT_DEBUGGABLE,
    VARIANT_TWO_WORKERS,
    VARIANT_SOURCE, /* these three run a file through the cache, with its default build */
    VARIANT_PTX,
    VARIANT_DEBUGGING_PTX,
};

/* The size at which Oclgrind needs a few seconds. */
unsigned trial_base_elements(const struct workload *workload);

struct trial trial_prepare(const struct workload *workload, unsigned elements);
double trial_device_mib(const struct trial *trial);

/* The command that runs it. Its result has been verified, by one run that is not timed. */
struct words trial_command(const struct trial *trial, enum variant variant);

/* The kernel's own seconds in one run under a peer, on one thread; NAN if it has no twin. */
double trial_oclgrind(const struct trial *trial);
double trial_pocl(const struct trial *trial);

/* Builds the source, once in each benchmark run, and returns the library's path. */
const char *trial_library(const char *source, bool optimised);

#endif
