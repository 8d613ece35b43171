/* enclosing_word.h - a byte or a half that is updated through the aligned word around it.
 *
 * A GPU has no narrower atomic, and it pads its allocations, so the word's spare bytes may be
 * unwritten, lie past the object's end, or be in use by other threads. The word is checked as a
 * read of those of its bytes that exist, and the others read as zeros. Only the bytes that an
 * atomic is meant for or changes are checked as its target.
 *
 * The accesses here have sites with CUEMU_SITE_ENCLOSING_WORD, and targets with a view.
 */
#ifndef CUEMU_CHECK_ENCLOSING_WORD_H
#define CUEMU_CHECK_ENCLOSING_WORD_H

#include "check/access.h"

/* Checks and records a load. Returns the address to use. */
void *enclosing_word_load(struct thread *thread, const struct access *word,
                          const struct target *target);

/* Checks and records an atomic, whose target is the bytes in which `used` has a bit set. False,
 * after a report, if it must not happen. */
bool enclosing_word_check_atomic(struct thread *thread, const struct access *word,
                                 const struct target *target, uint64_t used);

#endif
