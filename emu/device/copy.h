/* copy.h - what the asynchronous copies have in common: rules for their operands, and moving bytes.
 *
 * All is for the running thread. After a report of a broken rule the copy goes ahead, so that its
 * waits end and its bytes are set.
 */
#ifndef CUEMU_DEVICE_COPY_H
#define CUEMU_DEVICE_COPY_H

#include "check/mbarrier.h"
#include "device/reduction.h"

/* Reports a rule whose breach makes a GPU fault with this status. Takes the message. */
void copy_report_fault(const struct cuemu_site *site, enum finding_kind kind,
                       enum launch_status status, char *message, const char *hint);

/* `what` is the operand, such as "the source of a bulk copy". */
void copy_check_aligned(const struct cuemu_site *site, const char *what, uint64_t address,
                        unsigned alignment);
void copy_check_global(const struct cuemu_site *site, const char *what, uint64_t address);

/* Copies or reduces the bytes, which keep their state of being written or not. */
void copy_move(struct async_operation *operation, uint64_t to, uint64_t from, uint64_t size,
               struct reduction reduction);

/* One block's part of a copy that an mbarrier counts. */
struct delivery {
    uint64_t to;
    struct mbarrier *barrier;
    struct async_operation operation;
};

/* Returns the number of bytes that the mbarrier is to count. */
typedef uint32_t copy_deliver_to(struct delivery *delivery, const void *context);

struct counted_copy {
    const struct cuemu_site *site;
    enum async_kind kind;
    uint64_t to, mbarrier;
    int multicast;
};

/* Calls `deliver` for each block that the copy reaches. */
void copy_deliver(const struct counted_copy *copy, copy_deliver_to *deliver, const void *context);

#endif
