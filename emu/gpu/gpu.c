#include "gpu/gpu.h"

#include "gpu/launches.h"
#include "session/message.h"

static int with_gpu(const struct request *request, const struct line_rules *rules)
{
    struct setup setup = {0};
    struct error error;
    int status;
    if (!setup_prepare(&setup, request, &error))
        status = message_trouble("%s", error.message);
    else if (rules)
        status = setup.job ? kernel_compare(&setup, rules) : program_compare(&setup, rules);
    else
        status = setup.job ? kernel_run_on_gpu(&setup) : program_run_on_gpu(&setup);
    setup_free(&setup);
    return status;
}

int gpu_run(const struct request *request)
{
    return with_gpu(request, NULL);
}

int gpu_compare(const struct request *request, const struct line_rules *rules)
{
    return with_gpu(request, rules);
}
