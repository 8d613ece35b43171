// Arrays, textures and surfaces.
#include "scene.h"

static const cudaChannelFormatDesc ints = {32, 0, 0, 0, cudaChannelFormatKindSigned},
                                   bytes = {8, 0, 0, 0, cudaChannelFormatKindUnsigned},
                                   uneven = {8, 16, 0, 0, cudaChannelFormatKindSigned};
static cudaArray_t array;
static cudaTextureObject_t texture_object;
static cudaSurfaceObject_t surface_object;
static cudaTextureDesc sampling;

// error[api-misuse]
SCENE(bad_arrays)
{
    cudaArray_t narrow;
    cudaMallocArray(&array, &uneven, 4, 4);
    cudaMallocArray(&array, &ints, 0, 4);
    cudaMallocArray(&array, &ints, 4, 4);
    cudaMallocArray(&narrow, &bytes, 4, 4);
    cudaMemcpy2DToArray(array, 4, 0, host, 16, 16, 4, up);
    cudaMemcpy2DArrayToArray(array, 0, 0, narrow, 0, 0, 4, 4, up);
    cudaMemcpy3DParms copy = {};
    copy.srcArray = narrow;
    copy.dstArray = array;
    cudaMemcpy3D(&copy);
}

static cudaResourceDesc line_of(cudaChannelFormatDesc format)
{
    cudaResourceDesc line = {cudaResourceTypeLinear};
    line.res.linear = {device, format, 64};
    return line;
}

// error[api-misuse]
SCENE(bad_resources)
{
    cudaResourceDesc resource = line_of(ints);
    cudaCreateSurfaceObject(&surface_object, &resource);
    resource.res.linear.devPtr = device + 1;
    cudaCreateTextureObject(&texture_object, &resource, &sampling, NULL);
    resource.resType = cudaResourceTypePitch2D;
    resource.res.pitch2D = {device, ints, 9, 2, 33};
    cudaCreateTextureObject(&texture_object, &resource, &sampling, NULL);
    resource.res.pitch2D.pitchInBytes = 32;
    cudaCreateTextureObject(&texture_object, &resource, &sampling, NULL);
    resource.resType = (cudaResourceType)9;
    cudaCreateTextureObject(&texture_object, &resource, &sampling, NULL);
}

// error[api-misuse]
SCENE(bad_sampling)
{
    const cudaResourceDesc resource = line_of(ints);
    cudaCreateTextureObject(&texture_object, &resource, NULL, NULL);
    sampling.filterMode = cudaFilterModeLinear;
    cudaCreateTextureObject(&texture_object, &resource, &sampling, NULL);
    sampling.readMode = cudaReadModeNormalizedFloat;
    cudaCreateTextureObject(&texture_object, &resource, &sampling, NULL);
    sampling.addressMode[2] = (cudaTextureAddressMode)9;
    cudaCreateTextureObject(&texture_object, &resource, &sampling, NULL);
}

texture<int> reference;

__global__ void fetch_by_reference(int *out)
{
    *out = tex1Dfetch(reference, 0);
}

// error[api-misuse]
SCENE(bad_references)
{
    cudaBindTexture(NULL, (const textureReference *)table, device, &ints, 64);
    cudaBindTexture(NULL, reference, device + 1, 64);
    fetch_by_reference<<<1, 1>>>(device);
}

__global__ void fetch_wrongly(cudaTextureObject_t of_bytes, float *out)
{
    out[0] = tex1Dfetch<float>(of_bytes, 0);
    out[1] = tex3D<unsigned char>(of_bytes, 0, 0, 0);
}

// warning[api-misuse]
SCENE(bad_fetches)
{
    const cudaResourceDesc resource = line_of(bytes);
    cudaCreateTextureObject(&texture_object, &resource, &sampling, NULL);
    fetch_wrongly<<<1, 1>>>(texture_object, (float *)managed);
}

__global__ void write_wrongly(cudaSurfaceObject_t surface)
{
    surf2Dwrite(1, surface, 12, 3);
    surf2Dwrite(1, surface, 2, 0);
    surf2Dwrite(1, surface, 16, 0);
    surf2Dwrite(1, surface, 0, 4);
}

// error[misaligned]
SCENE(bad_surface_accesses)
{
    cudaResourceDesc resource = {cudaResourceTypeArray};
    cudaMallocArray(&resource.res.array.array, &ints, 4, 4, cudaArraySurfaceLoadStore);
    cudaCreateSurfaceObject(&surface_object, &resource);
    write_wrongly<<<1, 1>>>(surface_object);
}
