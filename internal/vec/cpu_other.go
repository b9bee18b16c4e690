//go:build !amd64 || purego

package vec

import "unsafe"

func assemblies() []*Kernels[float32] { return nil }

// FlushDenormals runs do. This build has no control over denormal numbers.
func FlushDenormals(do func()) { do() }

// Prefetch does nothing in this build.
func Prefetch(memory unsafe.Pointer, bytes int) {}
