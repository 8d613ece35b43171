#include "session/interrupt.h"

#include <time.h>

/* timeout(1) signals a process and then its group, so a quick second signal is no impatience. */
enum { PATIENCE_SECONDS = 2 };

static struct device *volatile target;
static struct sigaction before;
static volatile time_t first_at;

static void on_interrupt(int number)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    struct device *const device = target;
    if (device && !device->interrupt) {
        first_at = now.tv_sec;
        device->interrupt = 1;
    } else if (now.tv_sec - first_at >= PATIENCE_SECONDS) {
        signal(number, SIG_DFL);
        raise(number);
    }
}

void interrupt_catch(struct device *device)
{
    sigaction(SIGINT, NULL, &before);
    if (before.sa_handler == SIG_IGN)
        return;
    target = device;
    const struct sigaction action = {.sa_handler = on_interrupt,
                                     .sa_flags = SA_RESTART | SA_ONSTACK};
    sigaction(SIGINT, &action, NULL);
}

bool interrupt_release(void)
{
    struct device *const device = target;
    if (!device)
        return false;
    sigaction(SIGINT, &before, NULL);
    target = NULL;
    const bool came = device->interrupt;
    device->interrupt = 0;
    return came;
}
