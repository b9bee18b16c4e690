// The part of the CUDA 12 driver interface that gorgonia.org/cu and this package compile against,
// so that building needs no toolkit. header_test.go compares it with the toolkit's own header.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h> // gorgonia.org/cu expects free to come with this header

#include "cuda_constants.h"

typedef uint32_t cuuint32_t;
typedef int CUdevice;
typedef unsigned long long CUdeviceptr;
typedef void (*CUhostFn)(void *);

typedef struct cuda_array *CUarray;
typedef struct cuda_context *CUcontext;
typedef struct cuda_event *CUevent;
typedef struct cuda_function *CUfunction;
typedef struct cuda_graph *CUgraph;
typedef struct cuda_graph_exec *CUgraphExec;
typedef struct cuda_graph_node *CUgraphNode;
typedef struct cuda_link_state *CUlinkState;
typedef struct cuda_module *CUmodule;
typedef struct cuda_stream *CUstream;
typedef struct cuda_surface *CUsurfref;
typedef struct cuda_texture *CUtexref;

typedef struct {
	char bytes[16];
} CUuuid;

typedef struct {
	size_t Width, Height;
	CUarray_format Format;
	unsigned NumChannels;
} CUDA_ARRAY_DESCRIPTOR;

typedef struct {
	size_t Width, Height, Depth;
	CUarray_format Format;
	unsigned NumChannels, Flags;
} CUDA_ARRAY3D_DESCRIPTOR;

typedef struct {
	size_t srcXInBytes, srcY;
	CUmemorytype srcMemoryType; const void *srcHost; CUdeviceptr srcDevice; CUarray srcArray;
	size_t srcPitch;
	size_t dstXInBytes, dstY;
	CUmemorytype dstMemoryType; void *dstHost; CUdeviceptr dstDevice; CUarray dstArray;
	size_t dstPitch;
	size_t WidthInBytes, Height;
} CUDA_MEMCPY2D;

typedef struct {
	size_t srcXInBytes, srcY, srcZ, srcLOD;
	CUmemorytype srcMemoryType; const void *srcHost; CUdeviceptr srcDevice; CUarray srcArray; void *reserved0;
	size_t srcPitch, srcHeight;
	size_t dstXInBytes, dstY, dstZ, dstLOD;
	CUmemorytype dstMemoryType; void *dstHost; CUdeviceptr dstDevice; CUarray dstArray; void *reserved1;
	size_t dstPitch, dstHeight;
	size_t WidthInBytes, Height, Depth;
} CUDA_MEMCPY3D;

typedef struct {
	size_t srcXInBytes, srcY, srcZ, srcLOD;
	CUmemorytype srcMemoryType; const void *srcHost; CUdeviceptr srcDevice; CUarray srcArray; CUcontext srcContext;
	size_t srcPitch, srcHeight;
	size_t dstXInBytes, dstY, dstZ, dstLOD;
	CUmemorytype dstMemoryType; void *dstHost; CUdeviceptr dstDevice; CUarray dstArray; CUcontext dstContext;
	size_t dstPitch, dstHeight;
	size_t WidthInBytes, Height, Depth;
} CUDA_MEMCPY3D_PEER;

typedef struct {
	CUhostFn fn;
	void *userData;
} CUDA_HOST_NODE_PARAMS;

typedef struct {
	CUfunction func;
	unsigned gridDimX, gridDimY, gridDimZ, blockDimX, blockDimY, blockDimZ, sharedMemBytes;
	void **kernelParams, **extra;
	void *kern;
	CUcontext ctx;
} CUDA_KERNEL_NODE_PARAMS;

typedef struct {
	CUdeviceptr dst;
	size_t pitch;
	unsigned value, elementSize;
	size_t width, height;
} CUDA_MEMSET_NODE_PARAMS;

// cuInit stands apart from the list because it is not forwarded.
CUresult cuInit(unsigned);

#define CUDA_FUNCTION(name, suffix, ...) CUresult name(__VA_ARGS__) __asm__(#name suffix);
#define CUDA_NULLARY(name, suffix) CUDA_FUNCTION(name, suffix, void)
#include "cuda_functions.h"
