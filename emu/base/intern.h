/* intern.h - one lasting copy of each string, so that equal ones have one address. */
#ifndef CUEMU_BASE_INTERN_H
#define CUEMU_BASE_INTERN_H

/* A copy of the string that lasts as long as the process; NULL for NULL. Thread-safe. */
const char *intern(const char *string);

#endif
