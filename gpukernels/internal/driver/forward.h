//go:build cuda && linux

#pragma once

#include <cuda.h>

// gpreg_load_driver points the forwarders at the installed driver. It returns NULL, or the
// loader's complaint, which the caller frees.
char *gpreg_load_driver(void);

// gpreg_init_driver calls the loaded driver's own cuInit.
CUresult gpreg_init_driver(void);
