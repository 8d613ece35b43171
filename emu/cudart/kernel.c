#include "cudart/kernel.h"

#include "base/alloc.h"
#include "cudart/handle.h"
#include "cudart/life.h"
#include "cudart/output.h"
#include "cudart/reference.h"
#include "cudart/registry.h"
#include "cudart/signals.h"
#include "cudart/stream.h"
#include "memory/memory.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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

static bool is_worth_running(void)
{
    was_cut_short = was_cut_short && call_fault() != cudaSuccess;
    if (was_cut_short)
        device_notice(life_device(),
                      "as on a GPU, no kernel runs after one has failed, until cudaDeviceReset");
    return !was_cut_short;
}

static cudaError_t outcome(enum launch_status status)
{
    static const cudaError_t faults[] = {
        [LAUNCH_ILLEGAL_ADDRESS] = cudaErrorIllegalAddress,
        [LAUNCH_MISALIGNED_ADDRESS] = cudaErrorMisalignedAddress,
        [LAUNCH_ILLEGAL_INSTRUCTION] = cudaErrorIllegalInstruction,
        [LAUNCH_ASSERT] = cudaErrorAssert,
        [LAUNCH_TRAP] = cudaErrorLaunchFailure,
        [LAUNCH_TIMEOUT] = cudaErrorLaunchTimeout,
    };
    switch (status) {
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

/* How much the kernel wrote from this address on, as far as waits.h has any use for. */
static uint64_t written_run(const struct region *region, uint64_t address)
{
    const uint64_t left = region->base + region->size - address;
    const uint64_t most = !region->is_real                 ? 1
                          : left < (uint64_t)getpagesize() ? left
                                                           : (uint64_t)getpagesize();
    struct writer writer;
    uint64_t run = 0;
    while (run < most && device_last_writer(life_device(), address + run, &writer))
        run++;
    return run;
}

/* The live region that an argument points into, or NULL. */
static const struct region *pointed_to(const struct launch_config *config, size_t index,
                                       uint64_t *address)
{
    if (config->kernel->info->parameters[index].size != sizeof *address)
        return NULL;
    memcpy(address, config->args[index], sizeof *address);
    const struct region *const region = memory_find(life_device()->memory, *address);
    return region && !region->is_freed && region_contains(region, *address, 1) ? region : NULL;
}

static void explain_timeout(const struct launch_config *config)
{
    for (size_t i = 0; i < config->kernel->info->parameter_count; i++) {
        uint64_t address = 0;
        const struct region *const region = pointed_to(config, i, &address);
        if (region && region->is_real)
            device_notice(life_device(), "the host does not go on until a kernel has ended, so a "
                                         "kernel that waits for the host cannot be run");
    }
}

static void note_writes(const struct launch_config *config)
{
    const struct cuemu_kernel *const info = config->kernel->info;
    for (size_t i = 0; i < info->parameter_count; i++) {
        uint64_t address = 0;
        const struct region *const region = pointed_to(config, i, &address);
        const uint64_t size = region ? written_run(region, address) : 0;
        if (size > 0)
            waits_access((struct stream_access){.address = address,
                                                .size = size,
                                                .is_write = true,
                                                .kernel = info->name,
                                                .place = config->place});
    }
}

cudaError_t kernel_run(const struct kernel_call *call)
{
    output_flush();
    if (!is_worth_running())
        return cudaSuccess;
    reference_update_all();
    struct launch_result result;
    const size_t before = life_device()->findings.count;
    session_launch(life_session(), &call->config, &result);
    if (result.status == LAUNCH_REJECTED)
        life_announce(before);
    if (result.status == LAUNCH_OK)
        note_writes(&call->config);
    if (result.status == LAUNCH_TIMEOUT)
        explain_timeout(&call->config);
    return outcome(life_session()->interrupted ? LAUNCH_INTERRUPTED : result.status);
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
        return HANDLE_ERROR;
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
                 attribute->id != cudaLaunchAttributePriority)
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
