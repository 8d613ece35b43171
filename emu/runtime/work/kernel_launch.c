#include "runtime/work/kernel_launch.h"

#include "base/alloc.h"
#include "cudart/signals.h"
#include "launch/limits.h"
#include "runtime/check/host_symbol.h"
#include "runtime/state/handle.h"
#include "runtime/state/life.h"
#include "runtime/state/printf_buffer.h"
#include "runtime/state/symbol_table.h"
#include "runtime/texture/binding.h"
#include "runtime/work/stream.h"

#include <inttypes.h>
#include <stdlib.h>

struct request {
    dim3 grid, block;
    size_t shared_bytes;
    cudaStream_t stream;
    const char *file; /* NULL unless it was written with <<<...>>> */
    const void *caller;
    int line;
    bool cooperative;
};

/* On the heap, because a library with much thread-local storage cannot be loaded by dlopen. */
static __thread struct pushed {
    struct request request;
    struct pushed *outer;
} * pushed;

/* After a bad address every thread still ran to its end, so later launches can be judged too.
 * After any other fault they would only add findings that follow from it. */
static bool was_cut_short;

bool kernel_make_ready(void)
{
    printf_buffer_flush();
    reference_update_all();
    host_copy_note_launch();
    was_cut_short = was_cut_short && call_fault() != cudaSuccess;
    if (was_cut_short)
        device_notice(life_device(),
                      "as on a GPU, no kernel runs after one has failed, until cudaDeviceReset");
    return !was_cut_short;
}

cudaError_t kernel_outcome(enum launch_status status)
{
    static const cudaError_t faults[] = {
        [LAUNCH_ILLEGAL_ADDRESS] = cudaErrorIllegalAddress,
        [LAUNCH_MISALIGNED_ADDRESS] = cudaErrorMisalignedAddress,
        [LAUNCH_WRONG_ADDRESS_SPACE] = cudaErrorInvalidAddressSpace,
        [LAUNCH_ILLEGAL_INSTRUCTION] = cudaErrorIllegalInstruction,
        [LAUNCH_ASSERT] = cudaErrorAssert,
        [LAUNCH_TRAP] = cudaErrorLaunchFailure,
        [LAUNCH_TIMEOUT] = cudaErrorLaunchTimeout,
    };
    switch (life_session()->interrupted ? LAUNCH_INTERRUPTED : status) {
    case LAUNCH_REJECTED:
        return cudaErrorInvalidValue;
    case LAUNCH_TOO_LARGE_TO_COOPERATE:
        return cudaErrorCooperativeLaunchTooLarge;
    case LAUNCH_INTERRUPTED:
        life_session()->interrupted = true;
        life_end(signals_asked_to_stop() ?: SIGINT);
    case LAUNCH_FAILED:
        life_end(0);
    default:
        was_cut_short = status >= LAUNCH_ILLEGAL_INSTRUCTION;
        call_keep_fault(faults[status]);
        return cudaSuccess;
    }
}

static cudaError_t check_shared_limit(const struct kernel_call *call)
{
    if (call->dynamic_shared_limit != 0 || call->config.shared_bytes == 0)
        return cudaSuccess;
    struct finding *const finding = call_finding(
        FINDING_LAUNCH_CONFIG,
        "asks for %" PRIu64 " bytes of dynamic shared memory, and cudaFuncSetAttribute "
        "has set the limit of kernel %s to 0",
        call->config.shared_bytes, call->config.kernel->info->name);
    return call_report(finding, cudaErrorInvalidValue);
}

cudaError_t kernel_check(const struct kernel_call *call)
{
    struct device *const device = life_device();
    const size_t before = device->findings.count;
    /* A launch that is refused has a number too. */
    device->launch_count++;
    const enum launch_status status = limits_check(device, &call->config);
    if (status == LAUNCH_OK) {
        device->launch_count--;
        return check_shared_limit(call);
    }
    session_flush(life_session());
    life_announce(before);
    return kernel_outcome(status);
}

static struct xyz xyz_of(dim3 size)
{
    return (struct xyz){size.x, size.y, size.z};
}

/* The compiler's line is sure; debug information adds the folder. */
static struct place place_of(const struct request *request)
{
    const struct place found = call_place();
    if (!request->file)
        return found;
    return (struct place){.file = intern(request->file),
                          .directory = found.directory,
                          .line = (unsigned)request->line};
}

static cudaError_t prepare(struct operation *operation, const void *stub, void **args,
                           const struct request *request)
{
    const struct function *const function = registry_function(stub);
    if (!function)
        return registry_error(stub);
    const struct kernel *const kernel = function->kernel;
    for (size_t i = 0; i < kernel->info->parameter_count; i++)
        if (!args || !args[i] || (!request->file && !signals_peek(&(char){0}, args[i], 1)))
            return call_misuse(
                cudaErrorInvalidValue,
                "each element of the array is the address of an argument, not its value",
                "is given no host address for argument %zu of kernel %s", i + 1,
                kernel->info->name);
    *operation = (struct operation){
        .type = cudaGraphNodeTypeKernel,
        .kernel.stub = stub,
        .kernel.dynamic_shared_limit = function->dynamic_shared_limit,
        .kernel.has_polls = function->has_polls,
        .kernel.config = {.kernel = kernel,
                          .grid = xyz_of(request->grid),
                          .block = xyz_of(request->block),
                          .shared_bytes = request->shared_bytes,
                          .shared_opt_in_bytes = function->dynamic_shared_limit > 0
                                                     ? (uint64_t)function->dynamic_shared_limit
                                                     : 0,
                          .args = args,
                          .cooperative = request->cooperative,
                          .place = place_of(request)},
    };
    return cudaSuccess;
}

cudaError_t kernel_operation(struct operation *operation,
                             const struct cudaKernelNodeParams *parameters)
{
    if (!parameters)
        return NEED(parameters);
    if (parameters->extra)
        life_refuse("kernel arguments packed in 'extra' are not supported");
    const struct request request = {.grid = parameters->gridDim,
                                    .block = parameters->blockDim,
                                    .shared_bytes = parameters->sharedMemBytes};
    return prepare(operation, parameters->func, parameters->kernelParams, &request);
}

static cudaError_t launch(const void *stub, void **args, struct request request)
{
    struct operation operation;
    return prepare(&operation, stub, args, &request) ?: stream_submit(request.stream, &operation);
}

static cudaError_t launch_pushed(const void *stub, void **args)
{
    if (!pushed)
        return call_misuse(cudaErrorMissingConfiguration,
                           "write kernel<<<grid, block>>>(arguments)", "has no configuration");
    return launch(stub, args, pushed->request);
}

static cudaError_t launch_configured(const cudaLaunchConfig_t *config, const void *stub,
                                     void **args)
{
    struct request request = {.grid = config->gridDim,
                              .block = config->blockDim,
                              .shared_bytes = config->dynamicSmemBytes,
                              .stream = config->stream};
    for (size_t i = 0; config->attrs && i < config->numAttrs; i++) {
        const cudaLaunchAttribute *const attribute = &config->attrs[i];
        if (attribute->id == cudaLaunchAttributeCooperative)
            request.cooperative = attribute->val.cooperative;
        else if (attribute->id > cudaLaunchAttributeCooperative &&
                 attribute->id != cudaLaunchAttributePriority &&
                 attribute->id != cudaLaunchAttributePreferredSharedMemoryCarveout)
            life_refuse("launch attribute %d is not supported", (int)attribute->id);
    }
    return launch(stub, args, request);
}

void cuemu_rt_push_launch(const char *file, int line, dim3 grid, dim3 block, size_t shared_bytes,
                          cudaStream_t stream)
{
    struct pushed *const top = alloc_zeroed(1, sizeof *top);
    *top = (struct pushed){
        {grid, block, shared_bytes, stream, file, __builtin_return_address(0), line, false},
        pushed};
    pushed = top;
}

void cuemu_rt_launch_stub(const void *stub, void **args)
{
    /* The stub is no frame of the user's: the launch is where it was pushed. */
    struct pushed *const top = pushed;
    const void *const caller = top ? top->request.caller : __builtin_return_address(0);
    call_leave(call_enter("a launch", caller) ?: launch_pushed(stub, args), true);
    pushed = top ? top->outer : NULL;
    free(top);
}

cudaError_t cudaLaunchKernel(const void *function, dim3 grid, dim3 block, void **args,
                             size_t shared_bytes, cudaStream_t stream)
{
    return API(
        launch(function, args,
               (struct request){
                   .grid = grid, .block = block, .shared_bytes = shared_bytes, .stream = stream}));
}

cudaError_t cudaLaunchCooperativeKernel(const void *function, dim3 grid, dim3 block, void **args,
                                        size_t shared_bytes, cudaStream_t stream)
{
    return API(launch(function, args,
                      (struct request){.grid = grid,
                                       .block = block,
                                       .shared_bytes = shared_bytes,
                                       .stream = stream,
                                       .cooperative = true}));
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *config, const void *function, void **args)
{
    return API(NEED(config) ?: launch_configured(config, function, args));
}
