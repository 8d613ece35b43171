/* arch.h - the one architecture to build for, out of those that -arch and -gencode name. */
#ifndef CUEMU_CC_ARCH_H
#define CUEMU_CC_ARCH_H

#include "base/error.h"

struct arch {
    unsigned number; /* 90 for sm_90a; 0 if none was chosen */
    char suffix[2];  /* "a" for that architecture alone, "f" for its family, or "" */
};

/* Start from {0}. */
struct arch_choice {
    struct arch best;
    bool has_refused;
    struct error refusal;
};

/* Keeps the one that a GPU of the default capability would run. */
void arch_offer(struct arch_choice *choice, const char *name);

/* An unknown architecture does no harm in a list that has a known one. */
bool arch_choose(const struct arch_choice *choice, struct arch *arch, struct error *error);

/* Sets the number, unless it is 0. The suffix stays only with its own number. */
void arch_override(struct arch *arch, unsigned number);

#endif
