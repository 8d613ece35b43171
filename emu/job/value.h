/* value.h - the VALUE of --arg, --const and --expect, read into a job's buffers.
 *
 * Each function fills a buffer whose name and type the caller has set. The buffers that its
 * pointers point to are added to the job, so it must not itself lie in the job's array.
 * After a failure the buffer still needs buffer_free.
 */
#ifndef CUEMU_JOB_VALUE_H
#define CUEMU_JOB_VALUE_H

#include "job/job.h"

/* A pointer written as &name+offset, whose slot has the target FIRST_REFERENCE plus its index here
 * until the job has all its buffers. */
struct reference {
    const char *name;  /* interned */
    const char *owner; /* the pointer's own name */
    int64_t offset;
    bool is_in_bytes; /* else in elements of the target */
    bool is_to_const;
};

#define FIRST_REFERENCE (SIZE_MAX / 2)

struct value_reader {
    struct job *job;
    struct reference *references;
    size_t reference_count;
    const char *folder; /* where to look first for a relative @FILE; may be NULL */
    unsigned depth;
    struct error *error;
};

/* Exactly one element: a number, a struct, or a pointer with the buffer that it points to. */
bool value_read_one(struct value_reader *reader, const char *text, struct buffer *buffer);

/* Any number of elements. */
bool value_read_buffer(struct value_reader *reader, const char *text, struct buffer *buffer);

/* Copies `from`, with its pointers, to this place in `to`, which must have room. */
void buffer_insert(struct buffer *to, uint64_t offset, const struct buffer *from);
void buffer_free(struct buffer *buffer);

/* Whether the text is @FILE or a generator such as zeros:4, and so no list. */
bool value_is_generator(const char *text);

/* As value_read_buffer for such a text, once the buffer's layout is known. */
bool value_read_generator(struct value_reader *reader, const char *text,
                          const struct layout *layout, struct buffer *buffer);

#endif
