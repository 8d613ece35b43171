#include "runtime/work/kernel_launch.h"

#include "base/alloc.h"
#include "launch/cluster_shape.h"
#include "launch/limits.h"
#include "runtime/state/function.h"
#include "runtime/state/program.h"
#include "runtime/state/safe_read.h"
#include "runtime/state/symbol_table.h"
#include "runtime/work/launch_attribute.h"
#include "runtime/work/stream.h"

#include <inttypes.h>

/* On the heap, because a library with much thread-local storage cannot be loaded by dlopen. */
static __thread struct launch_request *pushed;

/* After a bad address every thread still ran to its end, so later launches can be checked too.
 * After any other fault they would only add findings that follow from it. */
static bool was_cut_short;

bool kernel_launch_may_run(void)
{
    was_cut_short = was_cut_short && call_fault() != cudaSuccess;
    if (was_cut_short)
        device_notice(program_device(),
                      "as on a GPU, no kernel runs after one has failed, until cudaDeviceReset");
    return !was_cut_short;
}

cudaError_t kernel_launch_outcome(enum launch_status status)
{
    static const struct {
        cudaError_t fault;
        bool ends_threads_early;
    } outcomes[] = {
        [LAUNCH_ILLEGAL_ADDRESS] = {.fault = cudaErrorIllegalAddress},
        [LAUNCH_MISALIGNED_ADDRESS] = {.fault = cudaErrorMisalignedAddress},
        [LAUNCH_WRONG_ADDRESS_SPACE] = {.fault = cudaErrorInvalidAddressSpace},
        [LAUNCH_ILLEGAL_INSTRUCTION] = {.fault = cudaErrorIllegalInstruction,
                                        .ends_threads_early = true},
        [LAUNCH_ASSERT] = {.fault = cudaErrorAssert, .ends_threads_early = true},
        [LAUNCH_TRAP] = {.fault = cudaErrorLaunchFailure, .ends_threads_early = true},
        [LAUNCH_TIMEOUT] = {.fault = cudaErrorLaunchTimeout, .ends_threads_early = true},
    };
    switch (program_session()->interrupted ? LAUNCH_INTERRUPTED : status) {
    case LAUNCH_REJECTED:
        return cudaErrorInvalidValue;
    case LAUNCH_TOO_LARGE_TO_COOPERATE:
        return cudaErrorCooperativeLaunchTooLarge;
    case LAUNCH_INTERRUPTED:
        program_session()->interrupted = true;
        program_end(program_stop_signal() ?: SIGINT);
    case LAUNCH_FAILED:
        program_end(0);
    default:
        was_cut_short = outcomes[status].ends_threads_early;
        call_keep_fault(outcomes[status].fault);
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

static bool has_bad_clusters(const struct launch_config *config)
{
    struct finding *const finding = cluster_shape_check(config, program_capability());
    const bool is_bad = finding != NULL;
    if (is_bad)
        finding_free(finding);
    return is_bad;
}

cudaError_t kernel_launch_check(const struct kernel_call *call)
{
    struct device *const device = program_device();
    const size_t before = device->findings.count;
    /* A launch that is refused has a number too. */
    device->launch_count++;
    const enum launch_status status = limits_check(device, &call->config);
    if (status == LAUNCH_OK) {
        device->launch_count--;
        return check_shared_limit(call);
    }
    session_flush(program_session());
    program_announce(before);
    return has_bad_clusters(&call->config) ? cudaErrorInvalidClusterSize
                                           : kernel_launch_outcome(status);
}

static struct xyz xyz_of(dim3 size)
{
    return (struct xyz){size.x, size.y, size.z};
}

/* The compiler's line is sure; debug information adds the folder. */
static struct place place_of(const struct launch_request *request)
{
    const struct place found = call_place();
    if (!request->file)
        return found;
    return (struct place){.file = intern(request->file),
                          .directory = found.directory,
                          .line = (unsigned)request->line};
}

static cudaError_t describe_call(struct kernel_call *call, const struct function *function,
                                 const struct launch_request *request)
{
    const int limit = function->dynamic_shared_limit;
    *call = (struct kernel_call){
        .stub = function->stub,
        .dynamic_shared_limit = limit,
        .has_polls = function->has_polls,
        .config = {.kernel = function->kernel,
                   .grid = xyz_of(request->grid),
                   .block = xyz_of(request->block),
                   .required_cluster = function->required_cluster,
                   .allows_large_clusters = function->allows_large_clusters,
                   .shared_bytes = request->shared_bytes,
                   .shared_opt_in_bytes = limit > 0 ? (uint64_t)limit : 0,
                   .cooperative = request->cooperative,
                   .place = place_of(request)},
    };
    cudaError_t status = cudaSuccess;
    for (size_t i = 0; status == cudaSuccess && i < request->attribute_count; i++)
        status = launch_attribute_set(call, request->attributes[i].id, &request->attributes[i].val);
    return status;
}

static cudaError_t prepare(struct operation *operation, const void *stub, void **args,
                           const struct launch_request *request)
{
    const struct function *const function = symbol_table_function(stub);
    if (!function)
        return symbol_table_function_error(stub);
    const struct kernel *const kernel = function->kernel;
    for (size_t i = 0; i < kernel->info->parameter_count; i++)
        if (!args || !args[i] || (!request->file && !safe_read(&(char){0}, args[i], 1)))
            return call_misuse(
                cudaErrorInvalidValue,
                "each element of the array is the address of an argument, not its value",
                "is given no host address for argument %zu of kernel %s", i + 1,
                kernel->info->name);
    *operation = (struct operation){.type = cudaGraphNodeTypeKernel};
    const cudaError_t status = describe_call(&operation->kernel, function, request);
    operation->kernel.config.args = args;
    return status;
}

cudaError_t kernel_launch_operation(struct operation *operation,
                                    const struct cudaKernelNodeParams *parameters)
{
    if (!parameters)
        return NEED(parameters);
    if (parameters->extra)
        program_refuse("kernel arguments packed in 'extra' are not supported");
    const struct launch_request request = {.grid = parameters->gridDim,
                                           .block = parameters->blockDim,
                                           .shared_bytes = parameters->sharedMemBytes};
    return prepare(operation, parameters->func, parameters->kernelParams, &request);
}

cudaError_t kernel_launch_submit(const void *stub, void **args,
                                 const struct launch_request *request)
{
    struct operation operation;
    return prepare(&operation, stub, args, request) ?: stream_submit(request->stream, &operation);
}

/* A program may fairly ask about any launch, so a refusal is no finding. */
static cudaError_t measure_room(struct cluster_room *room, const struct kernel_call *call)
{
    const struct launch_config *const config = &call->config;
    const uint64_t threads = xyz_volume(config->block);
    const bool is_too_large =
        config->allows_large_clusters && xyz_volume(cluster_shape_of(config)) > MAX_CLUSTER_BLOCKS;
    if (!threads || !xyz_volume(config->grid))
        return cudaErrorInvalidValue;
    if (!is_too_large && cluster_shape_is_explicit(config) && has_bad_clusters(config))
        return cudaErrorInvalidClusterSize;
    int blocks = 0;
    if (threads <= MAX_BLOCK_THREADS && !capability_lacks(program_capability(), FEATURE_CLUSTERS))
        function_occupancy(&blocks, call->stub, (int)threads, config->shared_bytes);
    *room = (struct cluster_room){0};
    if (blocks)
        room->size = config->allows_large_clusters ? MAX_CLUSTER_BLOCKS : PORTABLE_CLUSTER_BLOCKS;
    if (blocks && !is_too_large && cluster_shape_is_explicit(config))
        room->count = (int)cluster_shape_residents(&program_device()->options, config);
    return cudaSuccess;
}

cudaError_t kernel_launch_cluster_room(struct cluster_room *room, const void *stub,
                                       const struct launch_request *request)
{
    struct kernel_call call;
    return function_check(stub) ?: describe_call(&call, symbol_table_function(stub), request) ?: measure_room(room, &call);
}

void kernel_launch_push(const struct launch_request *request)
{
    struct launch_request *const top = alloc_zeroed(1, sizeof *top);
    *top = *request;
    top->outer = pushed;
    pushed = top;
}

struct launch_request *kernel_launch_pop(void)
{
    struct launch_request *const top = pushed;
    pushed = top ? top->outer : NULL;
    return top;
}
