// SCENE(name) { ... } defines one run of the program, which its first argument picks.
#pragma once
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct Scene {
    static inline Scene *latest;
    const char *name;
    void (*run)();
    Scene *earlier = latest;
    Scene(const char *name, void (*run)()) : name(name), run(run) { latest = this; }
};

#define SCENE(name)                                                                                \
    static void name();                                                                            \
    static Scene name##_scene(#name, name);                                                        \
    static void name()

static const cudaMemcpyKind up = cudaMemcpyHostToDevice, down = cudaMemcpyDeviceToHost,
                            across = cudaMemcpyDeviceToDevice;
static int host[1024], *device, *managed, *pinned;
static cudaStream_t first, second;

__device__ int table[4];

__global__ void put(int *to)
{
    *to = 1;
}

int main(int, char **argv)
{
    cudaMalloc(&device, 1024);
    cudaMemset(device, 0, 1024);
    cudaMallocManaged(&managed, 4096);
    cudaMallocHost(&pinned, 64);
    cudaStreamCreate(&first);
    cudaStreamCreate(&second);
    cudaDeviceSynchronize();
    for (const Scene *scene = Scene::latest; scene; scene = scene->earlier)
        if (!strcmp(scene->name, argv[1]))
            scene->run();
    puts(cudaGetErrorName(cudaDeviceSynchronize()));
}
