//go:build cuda && linux

// The driver's functions, as forwarders that answer "no device" until the driver is loaded.

#include <dlfcn.h>
#include <string.h>

#include "forward.h"

// Were the forwarders exported, the driver's calls to its own functions could land on them.
#define HIDDEN __attribute__((visibility("hidden")))

// EACH(f, A, B) is f(A, p2), f(B, p1): it names the parameters of a list of types.
#define EACH(f, ...) TWELFTH(__VA_ARGS__, E11, E10, E9, E8, E7, E6, E5, E4, E3, E2, E1, )(f, __VA_ARGS__)
#define TWELFTH(a, b, c, d, e, f, g, h, i, j, k, twelfth, ...) twelfth
#define E1(f, type) f(type, p1)
#define E2(f, type, ...) f(type, p2), E1(f, __VA_ARGS__)
#define E3(f, type, ...) f(type, p3), E2(f, __VA_ARGS__)
#define E4(f, type, ...) f(type, p4), E3(f, __VA_ARGS__)
#define E5(f, type, ...) f(type, p5), E4(f, __VA_ARGS__)
#define E6(f, type, ...) f(type, p6), E5(f, __VA_ARGS__)
#define E7(f, type, ...) f(type, p7), E6(f, __VA_ARGS__)
#define E8(f, type, ...) f(type, p8), E7(f, __VA_ARGS__)
#define E9(f, type, ...) f(type, p9), E8(f, __VA_ARGS__)
#define E10(f, type, ...) f(type, p10), E9(f, __VA_ARGS__)
#define E11(f, type, ...) f(type, p11), E10(f, __VA_ARGS__)
#define PARAMETER(type, name) type name
#define ARGUMENT(type, name) name

static void *driver;

static CUresult missing(void) { return driver ? CUDA_ERROR_NOT_SUPPORTED : CUDA_ERROR_NO_DEVICE; }

#define FORWARDER(name, parameters, arguments) \
	static __typeof__(name) *real_##name; \
	HIDDEN CUresult name parameters { return real_##name ? real_##name arguments : missing(); }
#define CUDA_FUNCTION(name, suffix, ...) \
	FORWARDER(name, (EACH(PARAMETER, __VA_ARGS__)), (EACH(ARGUMENT, __VA_ARGS__)))
#define CUDA_NULLARY(name, suffix) FORWARDER(name, (void), ())
#include <cuda_functions.h>

// gorgonia.org/cu calls cuInit as the program starts, and exits if it fails. The real one would
// also cost every command 0.2 s.
HIDDEN CUresult cuInit(unsigned flags) { return CUDA_SUCCESS; }

HIDDEN char *gpreg_load_driver(void) {
	driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
	if (!driver) {
		return strdup(dlerror());
	}
#define CUDA_FUNCTION(name, suffix, ...) real_##name = dlsym(driver, #name suffix);
#define CUDA_NULLARY(name, suffix) CUDA_FUNCTION(name, suffix, void)
#include <cuda_functions.h>
	return NULL;
}

HIDDEN CUresult gpreg_init_driver(void) {
	__typeof__(cuInit) *init = dlsym(driver, "cuInit");
	return init ? init(0) : missing();
}
