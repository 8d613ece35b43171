/* program.h - the life of a whole CUDA program: its start, its one device and its final report.
 *
 * Nothing happens in a process until cuemu_rt_program_start or a CUDA function is called in it.
 */
#ifndef CUEMU_RUNTIME_STATE_PROGRAM_H
#define CUEMU_RUNTIME_STATE_PROGRAM_H

#include "launch/gpu_device.h"

struct session;

/* A value that no register holds by chance. */
#define PROGRAM_ABI_MARK (UINT64_C(0xc0e3ab1) << 32 | CUEMU_ABI_VERSION)

/* Reads CUEMU_OPTIONS, makes the device and arranges for the report at exit. `cuemu cc` links a
 * constructor that calls it into every program, with the mark of the cuemu that built it. */
CUEMU_EXPORT void cuemu_rt_program_start(uint64_t abi_mark);

/* How a debugger inside the process follows the program. Every member may be NULL. */
struct program_observer {
    void *context;
    /* Once, before the program's own code: the time to set device->driver. The observer owns
     * SIGINT, which the program then leaves alone. */
    void (*started)(void *context, struct session *session, struct device *device);
    /* A finding about host code, after it was printed and before the guilty call returns. */
    void (*host_finding)(void *context, const struct finding *finding);
    /* A signal is about to end the program. `place` may be unknown. */
    void (*crashed)(void *context, int signal, struct place place);
    /* The report is written, and the process is about to end with this status. */
    void (*exiting)(void *context, int status);
};

/* Call it from a constructor of the library itself, which runs before the program starts. */
void program_observe(const struct program_observer *observer);

/* The modules that the program has loaded so far, the executable's first. */
struct module *const *program_modules(size_t *count);

#endif
