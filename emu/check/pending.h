/* pending.h - what a check cannot finish at once, because it comes before its access.
 *
 * While anything is pending, the thread's windows are closed, so its next access calls in.
 */
#ifndef CUEMU_CHECK_PENDING_H
#define CUEMU_CHECK_PENDING_H

#include "report/finding.h"
#include "shadow/shadow.h"

struct thread;
struct worker;

struct access {
    const struct cuemu_site *site;
    uint64_t address, size;
    uint32_t alignment, align_offset;
    enum access_kind kind;
    enum use use;
    enum cuemu_order order; /* these two are an atomic's */
    enum cuemu_scope scope;
    const struct async_operation *async; /* if it is such an operation's */
    bool observes;        /* it acts on the value of the latest atomic or volatile write */
    bool changes_nothing; /* an atomic that leaves the value as it was */
    bool frees;           /* the write that a free amounts to */
    bool can_wait;        /* an atomic that device/atomic_log.h keeps in order */
};

/* Why a race is only a warning: the program works on every GPU. */
enum race_idiom {
    IDIOM_NONE,
    IDIOM_SAME_VALUE,
    IDIOM_PRECHECK,
    IDIOM_SPARE_BYTE, /* a store beside the byte that an enclosing word is read for */
    IDIOM_VOLATILE_ACROSS_BLOCKS,
};

struct conflict {
    struct access access;
    const struct region *region;
    uint64_t address, end; /* the bytes that both touch */
    stamp_t other;
    enum use other_use;
    enum race_idiom idiom; /* as far as it shows before the access */
    bool sets_flag;        /* both are volatile stores to something that is polled */
};

struct pending {
    bool compares, writes_back;
    struct conflict conflict;
    const unsigned char *compared;
    uint64_t old_hash;
    unsigned char *write_to;
    const unsigned char *write_from;
    size_t write_size;
};

/* Two stores race. Whether they store the same value shows once this one has happened. */
void pending_compare_store(struct thread *thread, const struct conflict *conflict,
                           const struct view *view);

/* The store goes to aligned scratch storage, and belongs at `to`. */
void pending_write_back(unsigned char *to, const unsigned char *from, size_t size);

void pending_finish(struct worker *worker);

/* A load that is only copied has met bytes that were never written. So the copy's are not. */
struct undefined_copy {
    struct undefined_copy *next;
    const struct cuemu_site *load;
    uint64_t size;
    unsigned char written[];
};

void pending_add_copy(struct thread *thread, const struct cuemu_site *load,
                      const unsigned char *written, uint64_t offset, uint64_t size);
const struct undefined_copy *pending_find_copy(const struct thread *thread,
                                               const struct cuemu_site *load);
void pending_forget_copy(struct thread *thread, const struct cuemu_site *load);
void pending_forget_copies(struct thread *thread);

#endif
