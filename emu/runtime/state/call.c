#include "runtime/state/call.h"

#include "base/alloc.h"
#include "base/deadline.h"
#include "base/float_mode.h"
#include "base/text.h"
#include "runtime/state/error_text.h"
#include "runtime/state/printf_buffer.h"
#include "runtime/state/program.h"
#include "runtime/state/properties.h"
#include "symbols/locate.h"

#include <pthread.h>
#include <string.h>

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
__thread unsigned call_lock_depth;
static uint64_t calls;
static struct float_mode program_mode; /* at its latest call, for its callbacks */
static cudaError_t fault;
static bool fault_has_surfaced;

static __thread struct call {
    struct call_origin origin; /* what findings name */
    uint64_t number;           /* of the call that is on this thread's stack */
    struct float_mode host_mode;
    unsigned interruptions; /* calls from signal handlers that run on top of it */
    bool in_callback, is_per_thread;
} current;
static __thread struct twin {
    bool is_per_thread;
    const void *return_address;
} next;
static __thread cudaError_t last_error;

static bool name_has_any(const char *name, const char *const *parts)
{
    while (*parts && !strstr(name, *parts))
        parts++;
    return *parts;
}

#define NAME_HAS(name, ...) name_has_any(name, (const char *const[]){__VA_ARGS__, NULL})

/* As on a GPU, the child can still ask what devices there are. Releasing what it has inherited, as
 * its destructors do, fails too but does no harm. */
static cudaError_t refuse_after_fork(const char *name)
{
    if (NAME_HAS(name, "GetVersion", "GetDeviceCount", "GetDeviceProperties", "DeviceGetAttribute"))
        return cudaSuccess;
    if (NAME_HAS(name, "Free", "Destroy", "Unregister", "DeviceReset"))
        return cudaErrorInitializationError;
    return call_misuse(cudaErrorInitializationError,
                       "fork before the first CUDA call of any kind, or exec in the child",
                       "is made in a child that was forked after its parent had called CUDA");
}

cudaError_t call_enter(const char *name, const void *return_address)
{
    program_start();
    call_lock();
    /* A signal's handler has called exit, say, and destructors run on top of a kernel. */
    if (current.number && !current.in_callback) {
        current.interruptions++;
        return cudaErrorCudartUnloading;
    }
    program_claim();
    program_mode = current.host_mode = float_mode_reset();
    current.number = ++calls;
    current.origin =
        (struct call_origin){name, next.return_address ?: return_address, current.number};
    current.is_per_thread = next.is_per_thread;
    next = (struct twin){0};
    if (current.in_callback)
        return call_misuse(cudaErrorNotPermitted, "hand the work to another host thread",
                           "is called from a stream's callback, which must not use the CUDA API");
    if (!properties_device_is_visible() && !NAME_HAS(name, "GetVersion"))
        return cudaErrorNoDevice;
    return program_is_forked_after_use() ? refuse_after_fork(name) : cudaSuccess;
}

cudaError_t call_leave(cudaError_t status, bool needs_device)
{
    if (needs_device && fault_has_surfaced)
        status = fault;
    if (status != cudaSuccess && status != cudaErrorNotReady)
        last_error = status;
    if (current.interruptions) {
        current.interruptions--;
    } else {
        current.number = 0;
        float_mode_restore(&current.host_mode);
    }
    call_unlock();
    return status;
}

void call_make_next_per_thread(const void *return_address)
{
    next = (struct twin){true, return_address};
}

bool call_is_per_thread(void)
{
    return current.is_per_thread;
}

const char *call_name(void)
{
    return current.origin.name;
}

struct call_origin call_origin(void)
{
    return current.origin;
}

bool call_is_current(struct call_origin origin)
{
    return origin.number == current.number;
}

struct call_origin call_act_for(struct call_origin origin)
{
    const struct call_origin before = current.origin;
    current.origin = origin;
    return before;
}

struct place call_origin_place(struct call_origin origin)
{
    struct place place = {0};
    if (call_is_current(origin))
        return locate_caller(origin.return_address);
    locate_pc((uintptr_t)origin.return_address - 1, &place, 1);
    return place;
}

struct place call_place(void)
{
    return call_origin_place(current.origin);
}

void call_lock(void)
{
    pthread_mutex_lock(&lock);
    call_lock_depth++;
}

void call_unlock(void)
{
    call_lock_depth--;
    pthread_mutex_unlock(&lock);
}

bool call_try_lock(void)
{
    const struct timespec deadline = deadline_after(CLOCK_REALTIME, NANOSECONDS_PER_SECOND);
    const bool is_held = pthread_mutex_timedlock(&lock, &deadline) == 0;
    call_lock_depth += is_held;
    return is_held;
}

void call_reset_lock(void)
{
    lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
}

bool call_has_been_made(void)
{
    return calls != 0;
}

bool call_is_running(void)
{
    return current.number != 0;
}

void call_stop_others(bool urgently)
{
    if (!urgently)
        call_lock();
    else if (!call_try_lock())
        call_lock_depth++;
}

struct float_mode call_program_mode(void)
{
    return program_mode;
}

void call_back(void (*function)(void *data), void *data, const struct float_mode *mode)
{
    const struct call outer = current;
    const cudaError_t outer_error = last_error;
    current.in_callback = true;
    const struct float_mode own_mode = float_mode_reset();
    float_mode_restore(mode);
    function(data);
    float_mode_restore(&own_mode);
    current = outer;
    last_error = outer_error;
}

static bool is_same_line(struct place a, struct place b)
{
    return a.file == b.file && a.line == b.line;
}

/* A kernel's stub has the kernel's line, and lies between the launch and the runtime. */
static void call_locate(struct finding *finding)
{
    if (!call_is_current(current.origin)) {
        finding->place = call_place();
        return;
    }
    locate_finding(finding, 0);
    if (finding->caller_count > 0 && !is_same_line(finding->place, call_place())) {
        finding->place = finding->callers[0];
        memmove(finding->callers, finding->callers + 1,
                --finding->caller_count * sizeof *finding->callers);
    }
}

__attribute__((format(printf, 2, 0))) static struct finding *
finding_from(enum finding_kind kind, const char *format, va_list arguments)
{
    struct text rest = {0};
    text_addv(&rest, format, arguments);
    struct finding *const finding = finding_new(kind, SEVERITY_ERROR, (struct place){0}, "%s %s",
                                                current.origin.name, text_string(&rest));
    text_free(&rest);
    call_locate(finding);
    /* One line may hold several calls, and without debug information there are no lines. */
    uint64_t key = hash_string(hash_string(kind, format), current.origin.name);
    key = hash_number(hash_string(key, finding->place.file), finding->place.line);
    finding->fold_key =
        finding->place.file ? key : hash_number(key, (uintptr_t)current.origin.return_address);
    return finding;
}

struct finding *call_finding(enum finding_kind kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct finding *const finding = finding_from(kind, format, arguments);
    va_end(arguments);
    return finding;
}

cudaError_t call_report(struct finding *finding, cudaError_t status)
{
    if (status != cudaSuccess)
        finding_note(finding, "the call does nothing and returns %s", error_text_name(status));
    program_report(finding);
    return status;
}

cudaError_t call_misuse(cudaError_t status, const char *hint, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct finding *const finding = finding_from(FINDING_API_MISUSE, format, arguments);
    va_end(arguments);
    finding->hint = alloc_string(hint);
    return call_report(finding, status);
}

void call_null(const char *parameter)
{
    call_misuse(cudaErrorInvalidValue, NULL, "is given a null pointer for '%s'", parameter);
}

cudaError_t call_check_device(int ordinal)
{
    return ordinal == 0 ? cudaSuccess : cudaErrorInvalidDevice;
}

void call_keep_fault(cudaError_t new_fault)
{
    if (fault == cudaSuccess)
        fault = new_fault;
}

cudaError_t call_fault(void)
{
    return fault;
}

void call_forget_fault(void)
{
    fault = cudaSuccess;
    fault_has_surfaced = false;
}

cudaError_t call_waited(void)
{
    printf_buffer_flush();
    fault_has_surfaced = fault != cudaSuccess;
    return cudaSuccess;
}

cudaError_t call_peek_last_error(void)
{
    return properties_device_is_visible() ? last_error : cudaErrorNoDevice;
}

cudaError_t call_take_last_error(void)
{
    const cudaError_t error = call_peek_last_error();
    last_error = cudaSuccess;
    return error;
}
