/* mark.h - one kind of use that finished work made of one page, and how findings speak of it. */
#ifndef CUEMU_RUNTIME_CHECK_MARK_H
#define CUEMU_RUNTIME_CHECK_MARK_H

#include "runtime/check/finished_work.h"

/* The page of a mark that covers a whole allocation, as making or freeing it does. */
#define WHOLE_BUFFER UINT64_MAX

struct mark {
    struct finished_work *work;
    struct buffer *buffer;
    uint64_t page; /* its offset in the buffer */
    enum use use;
    bool is_listed; /* among the work in flight */
    struct byte_set bytes;
    struct footprint_stamps stamps; /* of a kernel's */
    uint64_t digest;                /* of the bytes as the device last left them: see inflight.h */
    LIST_ENTRY(mark) in_work;
    struct mark *newer, *older; /* in its page */
};

enum access_kind mark_access(const struct mark *mark);

/* Who used the byte at this offset in the page. Only a kernel has a thread. */
struct writer mark_user(const struct mark *mark, size_t offset);

/* "kernel scale writes", for the caller to free. */
char *mark_access_text(const struct mark *mark);

/* Adds the use of that byte to a race, as the one that nothing waits for. */
void mark_relate(struct finding *finding, const struct mark *earlier, size_t offset);

#endif
