//go:build !amd64 || purego

package vec

func assemblies() []*Kernels[float32] { return nil }

// FlushDenormals runs do. This build has no control over denormal numbers.
func FlushDenormals(do func()) { do() }
