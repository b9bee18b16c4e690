//go:build !amd64 || purego

package vec

func fastest() *Kernels[float32] { return twin32 }

// FlushDenormals runs do. This build has no control over denormal numbers.
func FlushDenormals(do func()) { do() }
