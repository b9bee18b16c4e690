// Package nvrtc compiles CUDA C++ with NVIDIA's run-time compiler. It has content only on
// Linux with the cuda build tag.
//
// The library is loaded on first use, from the file that GPREG_NVRTC names or else from the loader's
// path or a toolkit's folder, so a binary is tied to no toolkit version and starts without one.
package nvrtc
