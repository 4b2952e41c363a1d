// The runtime's forms for C++, which take typed pointers, kernels and variables.
#pragma once

#include <cuda_runtime_api.h>

// Memory.

template <typename T>
cudaError_t cudaMalloc(T** pointer, size_t bytes) {
    return cudaMalloc((void**)pointer, bytes);
}

template <typename T>
cudaError_t cudaMallocAsync(T** pointer, size_t bytes, cudaStream_t stream) {
    return cudaMallocAsync((void**)pointer, bytes, stream);
}

template <typename T>
cudaError_t cudaMallocPitch(T** pointer, size_t* pitch, size_t widthBytes, size_t height) {
    return cudaMallocPitch((void**)pointer, pitch, widthBytes, height);
}

template <typename T>
cudaError_t cudaMallocManaged(T** pointer, size_t bytes, unsigned flags = cudaMemAttachGlobal) {
    return cudaMallocManaged((void**)pointer, bytes, flags);
}

template <typename T>
cudaError_t cudaMallocHost(T** pointer, size_t bytes, unsigned /*flags*/ = 0) {
    return cudaMallocHost((void**)pointer, bytes);
}

template <typename T>
cudaError_t cudaHostAlloc(T** pointer, size_t bytes, unsigned flags) {
    return cudaHostAlloc((void**)pointer, bytes, flags);
}

template <typename T>
cudaError_t cudaHostGetDevicePointer(T** onDevice, void* onHost, unsigned flags) {
    return cudaHostGetDevicePointer((void**)onDevice, onHost, flags);
}

// As CUDA 13 has these two.
inline cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t bytes, cudaMemLocation place,
                                        unsigned /*flags*/, cudaStream_t stream = 0) {
    return cudaMemPrefetchAsync(pointer, bytes, place.id, stream);
}

inline cudaError_t cudaMemAdvise(const void* pointer, size_t bytes, cudaMemoryAdvise advice,
                                 cudaMemLocation place) {
    return cudaMemAdvise(pointer, bytes, advice, place.id);
}

inline cudaError_t cudaEventCreate(cudaEvent_t* event, unsigned flags) {
    return cudaEventCreateWithFlags(event, flags);
}

// Variables.

template <typename T>
cudaError_t cudaMemcpyToSymbol(const T& symbol, const void* from, size_t bytes, size_t offset = 0,
                               cudaMemcpyKind kind = cudaMemcpyHostToDevice) {
    return cudaMemcpyToSymbol((const void*)&symbol, from, bytes, offset, kind);
}

template <typename T>
cudaError_t cudaMemcpyToSymbolAsync(const T& symbol, const void* from, size_t bytes,
                                    size_t offset = 0, cudaMemcpyKind kind = cudaMemcpyHostToDevice,
                                    cudaStream_t stream = 0) {
    return cudaMemcpyToSymbolAsync((const void*)&symbol, from, bytes, offset, kind, stream);
}

template <typename T>
cudaError_t cudaMemcpyFromSymbol(void* to, const T& symbol, size_t bytes, size_t offset = 0,
                                 cudaMemcpyKind kind = cudaMemcpyDeviceToHost) {
    return cudaMemcpyFromSymbol(to, (const void*)&symbol, bytes, offset, kind);
}

template <typename T>
cudaError_t cudaMemcpyFromSymbolAsync(void* to, const T& symbol, size_t bytes, size_t offset = 0,
                                      cudaMemcpyKind kind = cudaMemcpyDeviceToHost,
                                      cudaStream_t stream = 0) {
    return cudaMemcpyFromSymbolAsync(to, (const void*)&symbol, bytes, offset, kind, stream);
}

template <typename T>
cudaError_t cudaGetSymbolAddress(void** pointer, const T& symbol) {
    return cudaGetSymbolAddress(pointer, (const void*)&symbol);
}

template <typename T>
cudaError_t cudaGetSymbolSize(size_t* bytes, const T& symbol) {
    return cudaGetSymbolSize(bytes, (const void*)&symbol);
}

// Kernels.

template <typename T>
cudaError_t cudaLaunchKernel(T* kernel, dim3 blocks, dim3 threads, void** arguments,
                             size_t sharedBytes = 0, cudaStream_t stream = 0) {
    return cudaLaunchKernel((const void*)kernel, blocks, threads, arguments, sharedBytes, stream);
}

template <typename T>
cudaError_t cudaLaunchCooperativeKernel(T* kernel, dim3 blocks, dim3 threads, void** arguments,
                                        size_t sharedBytes = 0, cudaStream_t stream = 0) {
    return cudaLaunchCooperativeKernel((const void*)kernel, blocks, threads, arguments, sharedBytes,
                                       stream);
}

template <typename T>
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, T* kernel) {
    return cudaFuncGetAttributes(attributes, (const void*)kernel);
}

template <typename T>
cudaError_t cudaFuncSetAttribute(T* kernel, cudaFuncAttribute attribute, int value) {
    return cudaFuncSetAttribute((const void*)kernel, attribute, value);
}

template <typename T>
cudaError_t cudaFuncSetCacheConfig(T* kernel, cudaFuncCache wish) {
    return cudaFuncSetCacheConfig((const void*)kernel, wish);
}

template <typename T>
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, T kernel, int threads,
                                                          size_t sharedBytes) {
    return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, (const void*)kernel, threads,
                                                         sharedBytes);
}

// Finds the largest block with which a multiprocessor holds the most threads.
template <typename T, typename SharedBytes>
cudaError_t cudaOccupancyMaxPotentialBlockSizeVariableSMem(int* gridSize, int* blockSize, T kernel,
                                                           SharedBytes sharedBytesFor,
                                                           int limit = 0) {
    cudaFuncAttributes attributes = {};
    int multiprocessors = 0;
    cudaError_t error = cudaFuncGetAttributes(&attributes, (const void*)kernel);
    if (error == cudaSuccess) {
        error = cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0);
    }
    *gridSize = *blockSize = 0;
    int threads =
        limit > 0 && limit < attributes.maxThreadsPerBlock ? limit : attributes.maxThreadsPerBlock;
    for (int most = 0; error == cudaSuccess && threads > 0; threads = (threads - 1) / 32 * 32) {
        int blocks = 0;
        error = cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, (const void*)kernel, threads,
                                                              sharedBytesFor(threads));
        if (blocks * threads > most) {
            most = blocks * threads;
            *gridSize = blocks * multiprocessors;
            *blockSize = threads;
        }
    }
    return error;
}

template <typename T>
cudaError_t cudaOccupancyMaxPotentialBlockSize(int* gridSize, int* blockSize, T kernel,
                                               size_t sharedBytes = 0, int limit = 0) {
    return cudaOccupancyMaxPotentialBlockSizeVariableSMem(
        gridSize, blockSize, kernel, [=](int) { return sharedBytes; }, limit);
}
