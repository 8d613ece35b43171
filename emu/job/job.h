/* job.h - one kernel launch as a command line describes it.
 *
 * Preparing a job reads every input and finds every mistake in the command line, and touches no
 * device. It can then run any number of times, each on a new device:
 *
 *     job = job_prepare(&request, &error);
 *     session = session_start(&request.common, &error);
 *     job_run(job, session);
 *     status = session_finish(session, 0);
 */
#ifndef CUEMU_JOB_JOB_H
#define CUEMU_JOB_JOB_H

#include "job/request.h"
#include "session/session.h"
#include "symbols/library.h"
#include "symbols/type.h"

/* Eight bytes of a buffer that are to hold a device address, and are zero until then. */
struct pointer_slot {
    uint64_t offset;
    size_t target;         /* an index into the job's buffers; never a BUFFER_PARAMETER */
    int64_t target_offset; /* in bytes */
};

enum buffer_role {
    BUFFER_PARAMETER,  /* the bytes of one argument, be that a number, a pointer or a struct */
    BUFFER_ALLOCATION, /* global memory that a pointer points to */
    BUFFER_VARIABLE,   /* a __constant__ or __device__ variable that the command line names */
};

struct buffer {
    enum buffer_role role;
    const char *name;        /* interned: "in", or "p.data" for a pointer in a struct */
    const struct type *type; /* of one element */
    /* Before the launch. A variable has its whole size: its own initial value, of which --const
     * has replaced the first given_bytes. */
    struct array initial;
    struct pointer_slot *slots;
    size_t slot_count;
    bool is_zero;      /* known to be all zero bytes */
    bool is_empty;     /* known to be never written */
    bool is_read_only; /* only pointers to const reach it, or it is constant memory */
    const struct cuemu_variable *variable;
    uint64_t given_bytes;
    struct region *region; /* on the device of the latest job_upload; NULL for a parameter */
};

struct job {
    const struct request *request;
    struct library *library;
    const struct kernel *kernel;
    /* First the kernel's parameters, in order; then allocations and variables. */
    struct buffer *buffers;
    size_t buffer_count;
    struct launch_config config; /* complete after job_upload */
    /* A client may set it: job_upload then frees the allocations' initial bytes. */
    bool runs_once;
    struct job_state *state;
};

/* The request must outlive the job. */
struct job *job_prepare(const struct request *request, struct error *error);
void job_free(struct job *job);

/* The name of the parameter whose position the text is; any other text as it stands. */
const char *job_parameter_name(const struct job *job, const char *text);

/* The allocation or variable with this name, else the parameter, else NULL. */
const struct buffer *job_find_buffer(const struct job *job, const char *name);

/* Allocates and fills the buffers, sets the variables and completes job->config. */
bool job_upload(struct job *job, struct device *device, struct error *error);

/* session_add_module, job_upload and session_launch. False, with the session told, if cuemu could
 * not do the job; a launch that the kernel's own bugs end is true. */
bool job_launch(struct job *job, struct session *session, struct launch_result *result);

/* The job's launch made again on a device of its own, with nothing printed. */
struct rerun {
    struct job job; /* a view of the original, whose regions are on that device */
    struct device *device;
};

/* Not for a job that `runs_once`. Call job_rerun_free whether or not it succeeds. */
bool job_rerun(const struct job *job, const struct device_options *options, struct rerun *rerun,
               struct error *error);
void job_rerun_free(struct rerun *rerun);

/* What each buffer holds now, in the order of job->buffers. The arrays are views of the device's
 * memory and last as long as that: free only the pointer. */
struct array *job_results(const struct job *job);

/* Does what --print, --save, --save-all and --expect ask with results from any source, which are in
 * the order of job->buffers. Tells the session of failures and trouble. The thread that wrote a
 * wrong element is named only if the job was uploaded to this session's device. */
void job_report(const struct job *job, const struct array *results, struct session *session);

/* job_launch, and job_report if the kernel ran and was not interrupted. */
void job_run(struct job *job, struct session *session);

#endif
