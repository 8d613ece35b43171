/* random_program.h - small programs that one kernel interprets and an oracle checks. */
#ifndef CUEMU_TESTS_RANDOM_PROGRAM_H
#define CUEMU_TESTS_RANDOM_PROGRAM_H

enum { BLOCKS = 3, THREADS = 40, OBJECTS = 4, OBJECT_BYTES = 16, TICKETS = 2, MOST_STEPS = 24 };

/* Objects 0 and 1 are global, and the others shared. */
enum { GLOBAL_OBJECTS = 2 };

enum action {
    ACT_READ,
    ACT_WRITE,
    ACT_ATOMIC,
    ACT_BLOCK_ATOMIC,
    ACT_BARRIER,
    ACT_SYNCWARP,
    ACT_SHUFFLE,
    ACT_FENCE,
    ACT_BLOCK_FENCE,
    ACT_TICKET, /* an atomic whose result is used: `object` says which counter */
};

struct step {
    int action, object, offset, size;
    unsigned mask;
    unsigned long long who[BLOCKS]; /* a bit for each thread that takes the step */
};

#endif
