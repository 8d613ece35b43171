#include "runtime/state/exit_deadline.h"

#include "base/os_signal.h"
#include "runtime/state/program.h"

#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A signal may come while a lock is held that the report needs. */
enum { REPORT_SECONDS = 5 };

static volatile struct deadline {
    sig_atomic_t is_set, signal, own_status;
} deadline;

void exit_deadline_expire(int number)
{
    (void)number;
    const int status = session_status_so_far(program_session(), deadline.own_status);
    if (deadline.signal && status != EXIT_FINDINGS && status != EXIT_TROUBLE)
        os_signal_die(deadline.signal);
    syscall(SYS_exit_group, status);
}

void exit_deadline_set(int signal, int own_status)
{
    /* A debugger may keep the program at its prompt for as long as it likes. */
    if (program_device()->driver.run)
        return;
    if (!deadline.is_set) {
        deadline = (struct deadline){.is_set = true, .signal = signal, .own_status = own_status};
        os_signal_set(SIGALRM, &(struct sigaction){.sa_handler = exit_deadline_expire}, NULL);
        alarm(REPORT_SECONDS);
    }
    os_signal_unblock(SIGALRM);
}

bool exit_deadline_is_set(void)
{
    return deadline.is_set;
}
