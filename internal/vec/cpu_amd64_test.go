//go:build !purego

package vec

import (
	"runtime"
	"testing"

	"golang.org/x/sys/cpu"
)

func TestBestIsAssemblyWhereItCanRun(t *testing.T) {
	want := "go"
	if cpu.X86.HasAVX2 && cpu.X86.HasFMA {
		want = "avx2"
		if cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512VL {
			want = "avx512"
		}
	}
	if got := Best[float32]().Name; got != want {
		t.Errorf("Best is %q, want %q", got, want)
	}
}

func TestFlushDenormals(t *testing.T) { forEachSingle(t, testFlushDenormals) }

func testFlushDenormals(t *testing.T, k *Kernels[float32]) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	product := func(x, y float32) float32 {
		return apply(k, Step{Op: Mul}, repeat(x, Block), repeat(y, Block))[0]
	}

	var output, input float32
	FlushDenormals(func() {
		FlushDenormals(func() {})
		output, input = product(1e-20, 1e-20), product(1e-40, 1e20)
	})
	if output != 0 || input != 0 {
		t.Errorf("a denormal result gave %g and a denormal input %g, want zeros", output, input)
	}

	func() {
		defer func() { _ = recover() }()
		FlushDenormals(func() { panic("interrupted") })
	}()
	if product(1e-20, 1e-20) == 0 {
		t.Error("denormals are still flushed afterwards")
	}
}
