/* finished_work.h - a finished kernel, copy, fill, allocation or free, the memory that it used, and
 * how findings speak of it. inflight.h keeps it until the host has waited for it.
 */
#ifndef CUEMU_RUNTIME_CHECK_FINISHED_WORK_H
#define CUEMU_RUNTIME_CHECK_FINISHED_WORK_H

#include "launch/footprint.h"
#include "runtime/work/task.h"

#include <sys/queue.h>

/* The page of a mark that covers a whole allocation, as making or freeing it does. */
#define WHOLE_BUFFER UINT64_MAX

/* One kind of use that a record made of one page. */
struct mark {
    struct record *record;
    struct buffer *buffer;
    uint64_t page; /* its offset in the buffer */
    enum use use;
    bool is_listed; /* among the work in flight */
    struct byte_set bytes;
    struct footprint_stamps stamps; /* of a kernel's */
    uint64_t digest;                /* of the bytes as the device last left them: see inflight.h */
    LIST_ENTRY(mark) in_record;
    struct mark *newer, *older; /* in its page */
};

struct record {
    struct moment moment;
    struct horizon after;
    LIST_HEAD(, mark) marks;
    TAILQ_ENTRY(record) in_lane;
    enum cudaGraphNodeType type;
    bool has_failed;             /* a kernel that faulted */
    bool has_system_scope;       /* in a fence or an atomic, as one has to talk with the host */
    bool has_unseen_caller;      /* see unseen_code.h */
    struct footprint *footprint; /* of a kernel; its pages have become the marks */
    const char *kernel;          /* NULL unless it is one */
    struct place launch_place;
    uint64_t launch;
    struct call_origin origin;
    uint64_t graph_call; /* the number of the call that launched its graph, or 0 */
};

/* Takes the task's footprint. The record has no marks yet, and must have none when it is freed. */
struct record *record_of(struct task *task);
void record_free(struct record *record);

bool record_is_transfer(const struct record *record);
bool record_has_fences(const struct record *record);

/* The host learns that the work is over, and all that it came after. */
void record_learn(const struct record *record);

/* Where it was issued. */
struct place record_call(const struct record *record);

enum access_kind mark_access(const struct mark *mark);

/* Who used the byte at this offset in the page. Only a kernel has a thread. */
struct writer mark_user(const struct mark *mark, size_t offset);

/* "kernel scale writes", for the caller to free. */
char *mark_describe(const struct mark *mark);

/* Adds the use of that byte to a race, as the one that nothing waits for. */
void mark_relate(struct finding *finding, const struct mark *earlier, size_t offset);

#endif
