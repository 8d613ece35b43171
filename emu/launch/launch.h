/* launch.h - running one kernel over a grid. */
#ifndef CUEMU_LAUNCH_LAUNCH_H
#define CUEMU_LAUNCH_LAUNCH_H

#include "launch/gpu_device.h"
#include "module/module.h"

struct launch_config {
    const struct kernel *kernel;
    struct xyz grid, block;
    uint64_t shared_bytes;
    uint64_t shared_opt_in_bytes; /* the kernel's raised limit on dynamic shared memory, or 0 */
    void *const *args;            /* the address of each argument's bytes */
    bool cooperative;
    bool wants_footprint;
    bool wants_host_footprint; /* one of only the memory that host code can reach */
    /* The launch in a program's source. Without a file, hints speak of cuemu's flags instead. */
    struct place place;
    /* If set, this is called on the launching host thread when the kernel does nothing but poll;
     * `has_moved` says whether it did anything else since the last call. It may block while other
     * host threads use the device, and then returns true. False lets the wait run on to a deadlock.
     */
    bool (*on_stall)(void *context, bool has_moved);
    void *stall_context;
};

/* What the hardware would say of the launch. The first fault wins. */
enum launch_status {
    LAUNCH_OK,       /* races, uninitialized reads and warnings leave it so */
    LAUNCH_REJECTED, /* a launch-config finding: nothing ran */
    LAUNCH_TOO_LARGE_TO_COOPERATE,
    LAUNCH_ILLEGAL_ADDRESS,
    LAUNCH_MISALIGNED_ADDRESS,
    LAUNCH_WRONG_ADDRESS_SPACE,
    LAUNCH_ILLEGAL_INSTRUCTION, /* it used a feature that the capability lacks */
    LAUNCH_ASSERT,
    LAUNCH_TRAP,
    LAUNCH_TIMEOUT,     /* a deadlock or the step limit ended it */
    LAUNCH_INTERRUPTED, /* device->interrupt, or a driver that left it unfinished */
    LAUNCH_FAILED,      /* cuemu could not do the job: see the error */
};

/* What a launch that has stalled is doing. */
struct launch_wait {
    struct place place;
    struct xyz block, thread;
    /* It may be a wait that gives up by itself, and it has not yet had a budget's worth of steps.
     */
    bool may_end;
    bool is_working; /* between its polls, as when it watches a flag that would cancel it */
    uint64_t steps_in_vain;
};

struct launch_result {
    enum launch_status status;
    uint64_t blocks_done;
    uint64_t threads_done;       /* all that ran, if only in part */
    unsigned workers;            /* how many host threads shared the run that counted */
    struct footprint *footprint; /* if one was wanted and races are checked; the caller frees it */
    bool used_system_scope;      /* in a fence or an atomic, as one does to talk with the host */
    struct launch_wait wait;     /* set before each call of on_stall */
    struct error error;
};

/* Runs the kernel to its end. Findings go to device->findings. */
void launch_run(struct device *device, const struct launch_config *config,
                struct launch_result *result);

const struct launch_config *launch_config_of(const struct launch *launch);

/* ---- For code that a kernel calls, such as a texture fetch. Only valid on a device thread. ----
 */

/* Checked accesses of device memory by the running thread. A bad read gives zeros. */
void running_read(const struct cuemu_site *site, uint64_t address, void *to, size_t size);
void running_write(const struct cuemu_site *site, uint64_t address, const void *from, size_t size);

/* Reports a finding in the running thread, and makes `status` the launch's if it has none yet. */
void running_report(const struct cuemu_site *site, enum finding_kind kind, enum severity severity,
                    enum launch_status status, const char *message, const char *hint);

/* The emulator handles SIGSEGV and its kin in device code. A fault anywhere else goes to this
 * function, if one is set. If that returns true the instruction is tried again; otherwise the fault
 * goes on to the handler that the program had before. */
void launch_on_host_fault(bool (*handler)(int signal, siginfo_t *info, void *context));

#endif
