#include "runtime/state/signal_action.h"

#include "base/os_signal.h"
#include "launch/host.h"
#include "runtime/state/exit_deadline.h"
#include "runtime/state/program.h"

static void (*stand_in)(int number, siginfo_t *info, void *context);
static bool is_taken[NSIG];
static struct sigaction wanted[NSIG]; /* by the program */

void signal_action_start(void (*handler)(int number, siginfo_t *info, void *context))
{
    stand_in = handler;
}

struct sigaction *signal_action_wanted(int number)
{
    return &wanted[number];
}

/* A handler needs no stand-in, unless the default action can follow it unannounced. */
static struct sigaction real_action(int number, const struct sigaction *action)
{
    if (action->sa_handler == SIG_DFL)
        return (struct sigaction){.sa_sigaction = stand_in,
                                  .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};
    struct sigaction real = *action;
    if (action->sa_handler != SIG_IGN && (number == SIGABRT || action->sa_flags & SA_RESETHAND)) {
        real.sa_sigaction = stand_in;
        real.sa_flags = (int)((unsigned)action->sa_flags & ~SA_RESETHAND) | SA_SIGINFO;
    }
    return real;
}

static int set_fault_action(int number, const struct sigaction *action, struct sigaction *old)
{
    faults_install();
    const struct sigaction before = *faults_host_action(number);
    if (action)
        *faults_host_action(number) = *action;
    if (old)
        *old = before;
    return 0;
}

int signal_action_set(int number, const struct sigaction *action, struct sigaction *old)
{
    /* A child of vfork shares these tables with its parent, but not its signals. */
    const bool is_managed = stand_in && program_has_own_memory() && number > 0 && number < NSIG;
    if (is_managed && faults_host_action(number))
        return set_fault_action(number, action, old);
    if (!is_managed || !is_taken[number])
        return os_signal_set(number, action, old);
    const struct sigaction before = wanted[number];
    struct sigaction real, real_before;
    if (action) {
        wanted[number] = *action;
        real = real_action(number, action);
    }
    const bool may_set = action && !(number == SIGALRM && exit_deadline_is_set());
    const int result = os_signal_set(number, may_set ? &real : NULL, &real_before);
    if (old && result == 0)
        *old = real_before.sa_sigaction == stand_in ? before : real_before;
    return result;
}

void signal_action_reset_all(void)
{
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        if (signal_action_set(number, NULL, &action) == 0 &&
            (number == SIGCHLD || os_signal_has_handler(&action)))
            signal_action_set(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    }
}

void signal_action_take(int number)
{
    struct sigaction action;
    if (is_taken[number] || os_signal_set(number, NULL, &action) != 0)
        return;
    is_taken[number] = true;
    signal_action_set(number, &action, NULL);
}
