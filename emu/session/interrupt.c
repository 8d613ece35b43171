#include "session/interrupt.h"

#include "base/alloc.h"
#include "base/os_signal.h"

#include <time.h>

/* timeout(1) signals a process and then its group, so a quick second signal is no impatience. */
enum { PATIENCE_SECONDS = 2 };

static struct device *volatile target;
static struct caught {
    int number;
    bool is_taken;
    struct sigaction before;
} caught[] = {{.number = SIGINT}, {.number = SIGTERM}};
static volatile sig_atomic_t first_number;
static bool leaves_termination;
static volatile time_t first_at;

static void on_interrupt(int number)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    struct device *const device = target;
    if (device && !device->interrupt) {
        first_at = now.tv_sec;
        first_number = number;
        device->interrupt = 1;
    } else if (now.tv_sec - first_at >= PATIENCE_SECONDS) {
        os_signal_die(number);
    }
}

static void install_handler(struct caught *signal)
{
    const struct sigaction action = {.sa_handler = on_interrupt,
                                     .sa_flags = SA_RESTART | SA_ONSTACK};
    os_signal_set(signal->number, NULL, &signal->before);
    signal->is_taken = signal->before.sa_handler != SIG_IGN;
    if (signal->is_taken)
        os_signal_set(signal->number, &action, NULL);
}

void interrupt_catch(struct device *device)
{
    target = device;
    for (size_t i = 0; i < COUNT_OF(caught); i++)
        if (caught[i].number == SIGINT || !leaves_termination)
            install_handler(&caught[i]);
}

bool interrupt_release(void)
{
    struct device *const device = target;
    if (!device)
        return false;
    for (size_t i = 0; i < COUNT_OF(caught); i++) {
        if (caught[i].is_taken)
            os_signal_set(caught[i].number, &caught[i].before, NULL);
        caught[i].is_taken = false;
    }
    target = NULL;
    const bool came = device->interrupt;
    device->interrupt = 0;
    return came;
}

int interrupt_signal(void)
{
    return first_number;
}

void interrupt_leave_termination(void)
{
    leaves_termination = true;
}
