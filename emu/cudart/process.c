#include "cudart/process.h"

#include "cudart/exec_child.h"
#include "runtime/state/allocation.h"
#include "runtime/state/exit_deadline.h"
#include "runtime/state/printf_buffer.h"
#include "runtime/state/program.h"
#include "runtime/state/signal_action.h"
#include "runtime/work/queue.h"

#include <errno.h>
#include <stdio.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

void cuemu_rt_program_start(uint64_t abi_mark)
{
    /* Nothing else is safe to call: the program may stand in front of the C library. */
    if (abi_mark != PROCESS_ABI_MARK) {
        dprintf(STDERR_FILENO,
                "cuemu: this program was built by another version of cuemu; rebuild it\n");
        syscall(SYS_exit_group, EXIT_TROUBLE);
    }
    program_start_whole();
}

static void finish(int own_status, void *unused)
{
    (void)unused;
    program_await_children();
    if (!program_has_to_report())
        return;
    call_stop_others(false);
    /* A signal's handler may have called exit in the middle of a launch. */
    if (!program_is_forked_after_use() && !call_is_running()) {
        queue_drain();
        allocation_report_leaks("exit");
    }
    const int status = program_conclude(own_status);
    /* glibc lets a handler exit again: the others still run, and streams are flushed. */
    if (status != own_status)
        exit(status);
}

/* A handler that is added while destructors run comes after them all, so the report covers what
 * the program's own destructors do. */
__attribute__((destructor)) static void finish_last(void)
{
    if (program_is_in_run())
        on_exit(finish, NULL);
}

/* This may be a signal's handler, or find another thread in the middle of anything. What the
 * program has not flushed is lost, as it would be without cuemu. */
int process_leave(int status)
{
    program_await_children();
    /* An interrupted run is ended by cuemu or the debugger, which have seen to the report. */
    if (!program_has_to_report() || program_session()->interrupted)
        return status;
    program_take_report();
    exit_deadline_set(0, status);
    call_stop_others(true);
    __fpurge(stdout);
    printf_buffer_discard();
    return program_conclude(status);
}

static void finish_quickly(void)
{
    const int status = process_leave(EXIT_CLEAN);
    if (status != EXIT_CLEAN)
        program_exit(status);
}

static void catch_quick_exit(void)
{
    at_quick_exit(finish_quickly);
}

SUBSCRIBE(program_listener, .started = catch_quick_exit);

/* Only a process that is still there can fail the run. So one that has findings stays, runs the
 * new program as its child, and ends when that does. */
static int exec_as_child(int (*exec)(const void *request), const void *request)
{
    const pid_t child = exec_child_start(exec, request);
    const int error = errno;
    call_unlock();
    errno = error;
    if (child < 0)
        return -1;
    signal_action_reset_all();
    _exit(process_leave(exec_child_wait(child)));
}

int process_exec(int (*exec)(const void *request), const void *request)
{
    if (!program_has_to_report())
        return exec(request);
    struct session *const session = program_session();
    call_lock();
    if (!program_is_forked_after_use())
        NOTIFY(program_listener, before_report);
    if (program_leads_run() && session_has_findings(session))
        return exec_as_child(exec, request);
    const bool was_quiet = session->quiet;
    session->quiet |= session->device->launch_count == 0 && !program_has_children_that_report();
    session_finish(session, EXIT_CLEAN);
    session->quiet = was_quiet;
    exec(request);
    const int error = errno;
    session_resume(session);
    call_unlock();
    errno = error;
    return -1;
}
