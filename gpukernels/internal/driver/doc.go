// Package driver talks to NVIDIA cards through gorgonia.org/cu. It has content only on Linux with
// the cuda build tag.
//
// As it comes, gorgonia.org/cu needs a CUDA toolkit to compile and a driver to start. Three parts
// here remove both needs:
//
//   - include/cuda.h stands in for the toolkit's header. It reaches gorgonia.org/cu only through
//     CGO_CPPFLAGS, which the Makefile sets.
//   - forward.c defines the driver's functions, and opens the real driver on first use.
//   - lib/libcuda.a, an empty archive, satisfies the linker's search for that driver.
//
// A CUDA context belongs to an OS thread, so whatever touches memory, modules or streams must run
// inside Card.Do.
package driver
