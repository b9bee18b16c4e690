//go:build cuda && linux

#include "library.h"

#define FORWARD(result, name, parameters, arguments) \
	static result (*real_##name) parameters; \
	result gpreg_nvrtc##name parameters { return real_##name arguments; }
NVRTC_FUNCTIONS(FORWARD)

#define FIND(result, name, parameters, arguments) \
	if (!(real_##name = dlsym(library, "nvrtc" #name))) return strdup(dlerror());

char *gpreg_load_nvrtc(const char *file) {
	void *library = dlopen(file, RTLD_NOW | RTLD_LOCAL);
	if (!library) {
		return strdup(dlerror());
	}
	NVRTC_FUNCTIONS(FIND)
	return NULL;
}
