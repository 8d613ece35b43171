/* Runs a workload's OpenCL twin on the first device, verifies its result and prints the seconds
 * that the last of its launches took. Exits with status 3 if the workload has no twin.
 *
 * usage: run_twin SOURCE WORKLOAD ELEMENTS LAUNCHES
 */
#define CL_TARGET_OPENCL_VERSION 120

#include "base/alloc.h"
#include "bench/measure.h"
#include "support/workload.h"

#include <CL/cl.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct opencl {
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
};

static void check(cl_int status, const char *doing)
{
    if (status != CL_SUCCESS)
        errx(2, "OpenCL error %d while %s", status, doing);
}

static struct opencl open_device(void)
{
    struct opencl cl;
    cl_platform_id platform;
    cl_int status;
    check(clGetPlatformIDs(1, &platform, NULL), "looking for a platform");
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &cl.device, NULL), "finding a device");
    cl.context = clCreateContext(NULL, 1, &cl.device, NULL, NULL, &status);
    check(status, "making a context");
    cl.queue = clCreateCommandQueue(cl.context, cl.device, 0, &status);
    check(status, "making a queue");
    return cl;
}

static cl_kernel build_kernel(const struct opencl *cl, const char *path, const char *name)
{
    char *source = NULL;
    size_t room = 0;
    FILE *file = fopen(path, "r");
    if (!file || getdelim(&source, &room, '\0', file) < 0)
        err(2, "%s", path);
    fclose(file);
    cl_int status;
    cl_program program =
        clCreateProgramWithSource(cl->context, 1, (const char **)&source, NULL, &status);
    free(source);
    check(status, "reading the source");
    check(clBuildProgram(program, 1, &cl->device, "", NULL, NULL), "compiling");
    cl_kernel kernel = clCreateKernel(program, name, &status);
    if (status == CL_INVALID_KERNEL_NAME)
        exit(NO_TWIN_STATUS);
    check(status, "finding the kernel");
    return kernel;
}

/* Returns the result's buffer. */
static cl_mem set_arguments(const struct opencl *cl, cl_kernel kernel,
                            const struct problem *problem)
{
    cl_mem buffers[COUNT_OF(problem->operands)] = {0};
    for (cl_uint i = 0; i < problem->operand_count; i++) {
        const struct operand *operand = &problem->operands[i];
        if (!operand->count) {
            check(clSetKernelArg(kernel, i, sizeof(int), &operand->number), "passing a number");
            continue;
        }
        cl_int status;
        buffers[i] = clCreateBuffer(cl->context, CL_MEM_COPY_HOST_PTR,
                                    operand->count * operand->element_size, operand->data, &status);
        check(status, "allocating");
        check(clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]), "passing a buffer");
    }
    return buffers[0];
}

static double time_launch(const struct opencl *cl, cl_kernel kernel, const struct problem *problem)
{
    size_t local[2] = {problem->block[0], problem->block[1]};
    size_t global[2] = {local[0] * problem->grid[0], local[1] * problem->grid[1]};
    double start = seconds_now();
    check(clEnqueueNDRangeKernel(cl->queue, kernel, 2, NULL, global, local, 0, NULL, NULL),
          "launching");
    check(clFinish(cl->queue), "running");
    return seconds_now() - start;
}

int main(int argc, char **argv)
{
    if (argc != 5)
        errx(2, "usage: run_twin SOURCE WORKLOAD ELEMENTS LAUNCHES");
    const struct workload *workload = workload_find(argv[2]);
    if (!workload)
        errx(2, "there is no workload named %s", argv[2]);
    struct opencl cl = open_device();
    cl_kernel kernel = build_kernel(&cl, argv[1], workload->name);
    struct problem problem;
    workload->pose(&problem, strtoul(argv[3], NULL, 10));
    cl_mem result = set_arguments(&cl, kernel, &problem);

    size_t size = problem.operands[0].count * problem.operands[0].element_size;
    void *bytes = alloc_zeroed(size, 1);
    double seconds = 0;
    for (long left = strtol(argv[4], NULL, 10); left > 0; left--) {
        check(clEnqueueWriteBuffer(cl.queue, result, CL_TRUE, 0, size, bytes, 0, NULL, NULL),
              "clearing the result");
        seconds = time_launch(&cl, kernel, &problem);
    }
    check(clEnqueueReadBuffer(cl.queue, result, CL_TRUE, 0, size, bytes, 0, NULL, NULL),
          "reading the result");
    if (memcmp(bytes, problem.operands[0].data, size) != 0)
        errx(1, "the OpenCL twin of %s gave a wrong result", workload->name);
    free(bytes);
    printf("%.9f\n", seconds);
    return 0;
}
