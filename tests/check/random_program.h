/* random_program.h - small programs that one kernel interprets and an oracle checks. */
#ifndef CUEMU_TESTS_RANDOM_PROGRAM_H
#define CUEMU_TESTS_RANDOM_PROGRAM_H

enum { BLOCKS = 4, THREADS = 40, OBJECTS = 4, OBJECT_BYTES = 16, MOST_STEPS = 24 };
enum { CLUSTER_BLOCKS = 2 };

/* The first objects and flags are global, and the others shared. */
enum { GLOBAL_OBJECTS = 2, GLOBAL_FLAGS = 2, FLAGS = 3 };

enum action {
    ACT_READ,
    ACT_WRITE,
    ACT_ATOMIC, /* on an object: relaxed, and its result is not used */
    ACT_BARRIER,
    ACT_SYNCWARP,
    ACT_SHUFFLE,
    ACT_FENCE,
    ACT_FLAG, /* an atomic whose result is used: `object` says which flag */
};

enum operation { UPDATE, LOAD, STORE };

/* As __NV_ATOMIC_ and __NV_THREAD_SCOPE_ number them. CLASSIC is atomicAdd or __threadfence. */
enum order { RELAXED, CONSUME, ACQUIRE, RELEASE, ACQ_REL, SEQ_CST, CLASSIC };
enum scope { THREAD, BLOCK, CLUSTER, DEVICE, SYSTEM, SCOPES };

struct step {
    int action, object, offset, size, operation, order, scope;
    unsigned mask;
    unsigned long long who[BLOCKS]; /* a bit for each thread that takes the step */
};

/* What a thread writes to a flag at a step, so that each read tells which write it saw. */
#define FLAG_VALUE(thread, step) (1 + (thread)*MOST_STEPS + (step))

#endif
