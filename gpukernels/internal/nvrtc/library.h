//go:build cuda && linux

#pragma once

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

// The functions used, each as X(result, name after "nvrtc", parameters, arguments). An int result
// is 0 for success, and p is a program.
#define NVRTC_FUNCTIONS(X) \
	X(int, Version, (int *major, int *minor), (major, minor)) \
	X(const char *, GetErrorString, (int code), (code)) \
	X(int, CreateProgram, (void **p, char *source, char *name, int count, char **headers, char **names), \
		(p, source, name, count, headers, names)) \
	X(int, DestroyProgram, (void **p), (p)) \
	X(int, CompileProgram, (void *p, int count, char **options), (p, count, options)) \
	X(int, GetProgramLogSize, (void *p, size_t *size), (p, size)) \
	X(int, GetProgramLog, (void *p, char *log), (p, log)) \
	X(int, GetPTXSize, (void *p, size_t *size), (p, size)) \
	X(int, GetPTX, (void *p, char *ptx), (p, ptx)) \
	X(int, GetCUBINSize, (void *p, size_t *size), (p, size)) \
	X(int, GetCUBIN, (void *p, char *cubin), (p, cubin)) \
	X(int, GetNumSupportedArchs, (int *count), (count)) \
	X(int, GetSupportedArchs, (int *architectures), (architectures))

#define DECLARE(result, name, parameters, arguments) result gpreg_nvrtc##name parameters;
NVRTC_FUNCTIONS(DECLARE)

// gpreg_load_nvrtc makes the functions above callable. It returns NULL, or the loader's complaint,
// which the caller frees.
char *gpreg_load_nvrtc(const char *file);
