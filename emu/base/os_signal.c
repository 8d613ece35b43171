#include "base/os_signal.h"

#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

/* glibc's second name for it. NOLINTNEXTLINE(bugprone-reserved-identifier) */
int __sigaction(int number, const struct sigaction *action, struct sigaction *old);

int os_signal_set(int number, const struct sigaction *action, struct sigaction *old)
{
    return __sigaction(number, action, old);
}

void os_signal_unblock(int number)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    pthread_sigmask(SIG_UNBLOCK, &set, NULL);
}

bool os_signal_has_handler(const struct sigaction *action)
{
    return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

void os_signal_deliver(struct sigaction *action, int number, siginfo_t *info, void *context)
{
    struct sigaction taken = *action;
    if (taken.sa_flags & SA_RESETHAND)
        *action = (struct sigaction){.sa_handler = SIG_DFL};
    if (!(taken.sa_flags & SA_NODEFER))
        sigaddset(&taken.sa_mask, number);
    pthread_sigmask(SIG_BLOCK, &taken.sa_mask, NULL);
    if (taken.sa_flags & SA_SIGINFO)
        taken.sa_sigaction(number, info, context);
    else
        taken.sa_handler(number);
}

void os_signal_die(int number)
{
    /* The first process of a container outlives its own signals. */
    enum { SIGNALLED_STATUS = 128 };
    os_signal_set(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    os_signal_unblock(number);
    raise(number);
    for (;;)
        syscall(SYS_exit_group, SIGNALLED_STATUS + number);
}
