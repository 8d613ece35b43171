#include "cli/commands.h"

#include "gpu/gpu.h"
#include "job/job.h"
#include "job/schedules.h"
#include "job/target.h"
#include "session/message.h"

#include <stdio.h>
#include <stdlib.h>

static int print_help(void)
{
    puts("Usage: cuemu run TARGET [options] [-- ARGS]\n\n"
         "Runs a .c, .cu or .ptx file, a kernel library or a program with every check on. With\n"
         "--grid and --block one kernel is launched; without them the target's main runs.\n");
    request_print_help();
    puts("\nExamples:\n"
         "  cuemu run app.cu -- input.dat\n"
         "  cuemu run app.cu --cc 3.5 --schedules 20\n"
         "  cuemu run scale.ptx --grid 4 --block 64 --arg '0=(float)iota:256' --arg 1=256\n"
         "  cuemu run kernels/clear_bins.c --grid 4,96 --block 32,8 --shmem 352 --arg bins=88\n"
         "  cuemu run kernels/vector_add.c --grid 1 --block 4 --arg a=iota:4 --arg b=fill:4:10 \\\n"
         "      --arg sum=empty:4 --arg n=4 --print sum --expect sum=10,11,12,13");
    return EXIT_CLEAN;
}

static int run_kernel(const struct request *request)
{
    struct error error;
    struct job *job = job_prepare(request, &error);
    if (job && request->schedule_count > 0) {
        int status = schedules_try_kernel(job);
        job_free(job);
        return status;
    }
    struct session *session = job ? session_start(&request->common, &error) : NULL;
    if (!session) {
        job_free(job);
        return message_trouble("%s", error.message);
    }
    /* The writer of a wrong element may have to be found by running again. */
    job->runs_once = request->expects.count == 0;
    job_run(job, session);
    const int status = session_end(session, EXIT_CLEAN);
    job_free(job);
    return status;
}

static int run_program(const struct request *request)
{
    struct error error;
    char *path = target_program(request, &error);
    if (path && request->schedule_count > 0) {
        int status = schedules_try_program(path, request);
        free(path);
        return status;
    }
    if (path)
        target_exec(path, request, &error);
    free(path);
    return message_trouble("%s", error.message);
}

int run_command(int argc, char **argv)
{
    struct request request;
    struct error error;
    int status;
    if (!request_parse(&request, argc, argv, NULL, &error))
        status = message_trouble("%s", error.message);
    else if (request.wants_help)
        status = print_help();
    else if (request.on_gpu)
        status = gpu_run(&request);
    else
        status = request.has_launch ? run_kernel(&request) : run_program(&request);
    request_free(&request);
    return status;
}
