/* selection.h - what the NAME of --print, --save and --expect stands for: a buffer, the rest of one
 * from where a pointer points, or a part such as out[17] or out[16:32]. */
#ifndef CUEMU_JOB_SELECTION_H
#define CUEMU_JOB_SELECTION_H

#include "job/job.h"

struct selection {
    const char *text; /* as the user wrote it */
    const char *name; /* interned; without the part in brackets */
    const struct type *type;
    struct layout layout;
    size_t buffer;   /* an index into the job's buffers */
    uint64_t offset; /* in bytes */
    size_t first;    /* the index, under `name`, of its first element */
    size_t count;
};

struct expectation {
    struct selection actual;
    struct buffer wanted;
    bool is_relative; /* to another buffer's result, as in --expect out=&in */
    struct selection other;
};

/* One for each of the request's settings of that kind. */
struct job_state {
    struct selection *prints, *saves;
    struct expectation *expects;
};

/* Adds the variable to the job if that is what the text names. */
bool selection_find(struct job *job, const char *text, struct selection *selection,
                    struct error *error);

/* The selected part of the results, to be given back with selection_release. */
struct array selection_take(const struct selection *selection, const struct array *results);
void selection_release(struct array *array, const struct selection *selection,
                       const struct array *results);

/* The index of the allocation, variable or parameter with this name, adding a variable if need be.
 */
bool selection_find_buffer(struct job *job, const char *name, size_t *index, struct error *error);
bool selection_add_variable(struct job *job, const struct cuemu_variable *variable, size_t *index,
                            struct error *error);

#endif
