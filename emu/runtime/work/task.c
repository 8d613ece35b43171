#include "runtime/work/task.h"

#include "launch/footprint.h"
#include "memory/address.h"
#include "runtime/state/allocation.h"
#include "runtime/state/host_visible.h"
#include "runtime/state/printf_buffer.h"
#include "runtime/state/program.h"
#include "runtime/state/symbol_table.h"
#include "runtime/work/event.h"
#include "runtime/work/helper_thread.h"
#include "runtime/work/kernel_launch.h"
#include "runtime/work/observer.h"
#include "runtime/work/pool.h"
#include "runtime/work/transfer.h"
#include "session/interrupt.h"

/* A host function that takes longer is likely to be waiting for the thread that enqueued it. */
enum { HOST_FUNCTION_NANOSECONDS = 1000000000 };

static unsigned unfinished_kernels;

bool task_has_unfinished_kernel(void)
{
    return unfinished_kernels > 0;
}

static bool on_stall(void *context, bool has_moved)
{
    struct task *const task = context;
    const bool is_interrupted = interrupt_release();
    task->has_moved = has_moved;
    if (!is_interrupted)
        helper_thread_pause();
    interrupt_catch(program_device());
    program_device()->interrupt |= is_interrupted;
    const bool may_wait = !task->must_end && !is_interrupted;
    task->must_end = false;
    return may_wait;
}

static void launch(void *context)
{
    struct task *const task = context;
    session_launch(program_session(), &task->operation.kernel.config, &task->result);
}

/* A helper thread costs two switches of thread, so a kernel gets one only if it may need it. A
 * debugger goes back by running a launch again, which it could not if the host had a part in it. */
static void begin_kernel(struct task *task)
{
    struct launch_config *const config = &task->operation.kernel.config;
    unfinished_kernels++;
    task->launch_number = program_device()->launch_count + 1;
    if (!program_device()->driver.run &&
        (task->operation.kernel.has_polls || task->may_overlap || host_visible_exists())) {
        config->on_stall = on_stall;
        config->stall_context = task;
        task->helper = helper_thread_start(launch, task);
    }
    if (!task->helper) {
        config->on_stall = NULL;
        launch(task);
    }
}

static void note_exports(const struct footprint *footprint)
{
    for (size_t i = 0; footprint && i < footprint->page_count; i++) {
        const struct footprint_page *const page = &footprint->pages[i];
        const struct region *const region = allocation_find(address_pointer(page->address));
        const size_t first = page->bytes.first - page->bytes.first % sizeof(void *);
        if (!(USES_READING >> page->use & 1) && region && region_is_in_host_reach(region))
            symbol_table_note_export(region->host + (page->address - region->base) + first,
                                     page->bytes.end - first);
    }
}

static bool make_ready(struct task *task)
{
    printf_buffer_flush();
    NOTIFY(work_observer, before_kernel, task);
    return kernel_launch_may_run();
}

static bool run_kernel(struct task *task)
{
    if (task->helper)
        helper_thread_resume(task->helper);
    else if (make_ready(task))
        begin_kernel(task);
    else
        return true;
    if (task->helper &&
        helper_thread_await(task->helper, HELPER_THREAD_FOREVER) == HELPER_THREAD_PAUSED) {
        /* Whoever it waits for may see that it has begun, and so that earlier work is over. */
        work_clock_learn(&task->after);
        return false;
    }
    unfinished_kernels--;
    allocation_note_heap();
    note_exports(task->result.footprint);
    task->status = kernel_launch_outcome(task->result.status);
    NOTIFY(work_observer, after_task, task);
    return true;
}

static void call_function(void *context)
{
    const struct task *const task = context;
    const struct host_call *const call = &task->operation.host;
    if (call->callback)
        call->callback(call->stream, call->fault, call->parameters.userData);
    else
        call->parameters.fn(call->parameters.userData);
}

static void call_host(void *task)
{
    call_back(call_function, task, &((const struct task *)task)->float_mode);
}

static bool run_host_function(struct task *task)
{
    task->has_moved = false;
    if (task->helper)
        return helper_thread_await(task->helper, 0) == HELPER_THREAD_DONE;
    /* It may tell the host, by means of its own, that it has been reached. */
    work_clock_learn(&task->after);
    NOTIFY(work_observer, host_resumes);
    /* A GPU that has faulted calls no host function, but tells a callback of the fault. */
    task->operation.host.fault = call_fault();
    if (call_fault() != cudaSuccess && !task->operation.host.callback)
        return true;
    call_waited();
    task->float_mode = call_program_mode();
    struct helper_thread *const helper =
        program_device()->driver.run ? NULL : helper_thread_start(call_host, task);
    task->helper = helper;
    call_unlock();
    if (!helper)
        call_host(task);
    const bool is_done =
        !helper || helper_thread_await(helper, HOST_FUNCTION_NANOSECONDS) == HELPER_THREAD_DONE;
    call_lock();
    return is_done;
}

static cudaError_t use_memory(const struct operation *operation)
{
    switch (operation->type) {
    case cudaGraphNodeTypeMemcpy:
        return transfer_copy(&operation->copy);
    case cudaGraphNodeTypeMemset:
        return transfer_fill(&operation->fill);
    case cudaGraphNodeTypeMemAlloc:
        return pool_begin_use(operation->memory);
    default:
        return allocation_check_free(operation->memory.pointer);
    }
}

static cudaError_t run_at_once(struct task *task)
{
    const struct operation *const operation = &task->operation;
    if (operation->type == cudaGraphNodeTypeEventRecord) {
        event_stamp(operation->event);
        return cudaSuccess;
    }
    const cudaError_t status = use_memory(operation);
    if (status != cudaSuccess)
        return status;
    NOTIFY(work_observer, after_task, task);
    const bool frees = operation->type == cudaGraphNodeTypeMemFree;
    return frees ? allocation_free(operation->memory.pointer) : cudaSuccess;
}

bool task_run(struct task *task)
{
    const struct call_origin caller = call_act_for(task->issuer);
    bool is_done = true;
    task->is_held = true;
    if (task->operation.type == cudaGraphNodeTypeKernel)
        is_done = run_kernel(task);
    else if (task->operation.type == cudaGraphNodeTypeHost)
        is_done = run_host_function(task);
    else
        task->status = run_at_once(task);
    task->is_held = false;
    if (is_done) {
        work_clock_finish(task->moment);
        if (task->helper)
            helper_thread_release(task->helper);
    }
    NOTIFY(work_observer, host_resumes);
    call_act_for(caller);
    return is_done;
}
