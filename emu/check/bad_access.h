/* bad_access.h - saying what is wrong with an address that a check has refused. */
#ifndef CUEMU_CHECK_BAD_ACCESS_H
#define CUEMU_CHECK_BAD_ACCESS_H

#include "check/access.h"

/* Out of bounds, freed, null, the host's or read-only: whichever it is. */
void bad_access_report(struct thread *thread, const struct access *access);

void bad_access_report_outside(struct thread *thread, const struct access *access,
                               const struct region *region, int64_t offset);
void bad_access_report_misaligned(struct thread *thread, const struct access *access,
                                  const struct region *region, int64_t offset);
void bad_access_report_local(struct thread *thread, const struct access *access,
                             const struct cuemu_variable *variable, int64_t offset);

/* A local of a function that has returned; or, without a variable, no local at all. */
void bad_access_report_dead_local(struct thread *thread, const struct access *access,
                                  const struct cuemu_variable *variable);

/* The processor stopped the thread at this access, whose size is not known. */
void bad_access_report_fault(struct thread *thread, const struct access *access);

#endif
