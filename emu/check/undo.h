/* undo.h - the old contents of every page of global memory that a launch writes. */
#ifndef CUEMU_CHECK_UNDO_H
#define CUEMU_CHECK_UNDO_H

#include "check/state.h"

/* Keeps the page's bytes, unless they are kept already. Thread-safe. False if memory is short. */
bool undo_save(struct launch *launch, struct region *region, uint64_t page);

/* Puts every kept page back, and forgets them. */
void undo_restore(struct launch *launch);
void undo_forget(struct launch *launch);

#endif
