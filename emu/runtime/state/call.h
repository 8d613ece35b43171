/* call.h - what every function of the runtime API has in common: the lock, errors and findings.
 *
 * Everything in runtime/ expects the lock to be held unless it says otherwise.
 *
 * cudaSuccess is 0, so `first() ?: second()` runs steps until one fails, and is its error.
 */
#ifndef CUEMU_RUNTIME_STATE_CALL_H
#define CUEMU_RUNTIME_STATE_CALL_H

#include "base/float_mode.h"
#include "launch/gpu_device.h"

#include <cuemu/cuda/cuda_runtime_api.h>

/* The body of an API function: starts the program if need be, does the work under the lock, and
 * keeps an error as the thread's last. Once a kernel's fault has surfaced, it returns that. */
#define API(work) call_leave(call_enter(__func__, __builtin_return_address(0)) ?: (work), true)

/* For a function that needs no working device, and so returns no kernel's fault. */
#define API_QUERY(work)                                                                            \
    call_leave(call_enter(__func__, __builtin_return_address(0)) ?: (work), false)

/* Stores a result through a pointer that the program gave. */
#define GIVE(pointer, value) (NEED(pointer) ?: (*(pointer) = (value), cudaSuccess))
#define NEED(pointer) ((pointer) ? cudaSuccess : (call_null(#pointer), cudaErrorInvalidValue))

/* For a value that a program may fairly try, so that refusing it is no finding. */
#define VALID(condition) ((condition) ? cudaSuccess : cudaErrorInvalidValue)

cudaError_t call_enter(const char *name, const void *return_address);
cudaError_t call_leave(cudaError_t status, bool needs_device);

/* In this thread's next call, the default stream is the thread's own. The call counts as made from
 * the return address, unless that is NULL. Needs no lock. */
void call_make_next_per_thread(const void *return_address);
bool call_is_per_thread(void);

/* The API function that the program called, and where. Finding the place reads debug information,
 * so ask only when it is needed. */
const char *call_name(void);
struct place call_place(void);

/* A call, for work that outlasts it. */
struct call_origin {
    const char *name;
    const void *return_address;
    uint64_t number;
};

struct call_origin call_origin(void);
bool call_is_current(struct call_origin origin);
struct place call_origin_place(struct call_origin origin);

/* From now on findings name this call. Returns the one that they named. */
struct call_origin call_act_for(struct call_origin origin);

/* Takes the lock for good, to end the program. With `urgently` it gives up after a moment. */
void call_stop_others(bool urgently);

/* The lock, for a wait or for code that is no API function. */
void call_lock(void);
void call_unlock(void);

/* Gives up after a moment, and then returns false. */
bool call_try_lock(void);

/* How often this thread holds the lock. What it allocates meanwhile is cuemu's: see
 * cudart/parts/private_heap.c. */
extern __thread unsigned call_lock_depth __attribute__((tls_model("initial-exec")));

/* In a forked child, which has none of the threads that may have held it. */
void call_reset_lock(void);

/* Whether the process has called any API function. Needs no lock. */
bool call_has_been_made(void);

/* Whether this thread is inside an API function. Needs no lock. */
bool call_is_running(void);

/* The program's mode at its latest call, in which its callbacks run. Hold the lock. */
struct float_mode call_program_mode(void);

/* Runs a function of the program's, which may not call the API. Do not hold the lock. */
void call_back(void (*function)(void *data), void *data, const struct float_mode *mode);

/* An error at the user's call, whose message starts with the function's name. */
__attribute__((format(printf, 2, 3))) struct finding *call_finding(enum finding_kind kind,
                                                                   const char *format, ...);

/* Takes the finding, says in it what the call returns, and returns that. */
cudaError_t call_report(struct finding *finding, cudaError_t status);

/* call_finding and call_report in one, for an api-misuse. The hint may be NULL. */
__attribute__((format(printf, 3, 4))) cudaError_t call_misuse(cudaError_t status, const char *hint,
                                                              const char *format, ...);
void call_null(const char *parameter);
cudaError_t call_check_device(int ordinal);

/* A kernel's fault is kept until the next synchronizing call, and returned by all from then on. */
void call_keep_fault(cudaError_t fault);
cudaError_t call_fault(void);
void call_forget_fault(void);

/* The host has waited for some work: what kernels printed appears, and a fault surfaces. */
cudaError_t call_waited(void);

/* The thread's last error, which the second clears. Needs no lock. */
cudaError_t call_peek_last_error(void);
cudaError_t call_take_last_error(void);

#endif
