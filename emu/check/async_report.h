/* async_report.h - what is wrong with the use of an asynchronous operation's bytes, in words. */
#ifndef CUEMU_CHECK_ASYNC_REPORT_H
#define CUEMU_CHECK_ASYNC_REPORT_H

#include "base/text.h"
#include "check/async.h"

/* The access comes before the wait for the operation that holds its bytes. */
void async_report_early(struct thread *thread, const struct access *access,
                        const struct held_byte *met);

/* The thread is the last of its block to exit. */
void async_report_exit(struct thread *thread, const struct held_byte *met);

/* The operation reads a byte whose write no proxy fence follows. */
void async_report_unfenced(const struct async_operation *operation, const struct region *region,
                           uint64_t address, stamp_t write);

/* "bulk copy to tile[3]", or "read of tile[3]". The caller frees it. */
char *async_report_phrase(const struct access *access, const struct region *region,
                          uint64_t address);

/* The fix for a race of an operation with an earlier access. */
void async_report_add_hint(struct text *hint, const struct conflict *conflict);

#endif
