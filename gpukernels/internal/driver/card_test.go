//go:build cuda && linux

package driver

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"
)

// countPTX sets out[i] = first + i for each thread i. It also holds some static shared memory.
const countPTX = `
.version 8.0
.target sm_60
.address_size 64

.visible .entry count(.param .u64 out, .param .u32 first)
{
	.shared .align 4 .b8 staging[1024];
	.reg .u32 %value, %block, %size, %thread, %index, %slot;
	.reg .u64 %address;

	mov.u32 %block, %ctaid.x;
	mov.u32 %size, %ntid.x;
	mov.u32 %thread, %tid.x;
	mad.lo.u32 %index, %block, %size, %thread;
	ld.param.u32 %value, [first];
	add.u32 %value, %value, %index;

	mov.u32 %slot, staging;
	mad.lo.u32 %slot, %thread, 4, %slot;
	st.volatile.shared.u32 [%slot], %value;
	ld.volatile.shared.u32 %value, [%slot];

	ld.param.u64 %address, [out];
	cvta.to.global.u64 %address, %address;
	mad.wide.u32 %address, %index, 4, %address;
	st.global.u32 [%address], %value;
	ret;
}
`

const (
	countStaticShared = 1024
	countBlocks       = 8
	countThreads      = 256
)

func needCard(t *testing.T) []Properties {
	t.Helper()
	cards, err := Cards()
	if err != nil {
		skipUnless(t, "GPREG_REQUIRE_GPU", err)
	}
	return cards
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openCard(t *testing.T) *Card {
	t.Helper()
	needCard(t)
	card, err := Open(0)
	must(t, err)
	t.Cleanup(func() { must(t, card.Close()) })
	return card
}

func loadCount(t *testing.T, card *Card) (kernel *Kernel) {
	t.Helper()
	must(t, card.Do(func() error {
		module, err := card.LoadModule(countPTX)
		if err == nil {
			kernel, err = module.Kernel("count")
		}
		return err
	}))
	return kernel
}

// withBuffers lends f a stream, and memory of one size on both sides.
func withBuffers(card *Card, size int, f func(s *Stream, host []byte, device Pointer) error) error {
	return card.Do(func() error {
		stream, streamErr := NewStream()
		host, hostErr := AllocPinned(size)
		device, deviceErr := Alloc(size)
		if err := errors.Join(streamErr, hostErr, deviceErr); err != nil {
			return err
		}
		return errors.Join(f(stream, host, device), device.Free(), FreePinned(host), stream.Close())
	})
}

// runCount launches the kernel, and checks what it wrote and how long it took.
func runCount(card *Card, kernel *Kernel, first uint32, sharedBytes int) error {
	return withBuffers(card, 4*countBlocks*countThreads, func(s *Stream, host []byte, device Pointer) error {
		began := time.Now()
		err := errors.Join(
			s.StartTimer(),
			s.Launch(kernel, countBlocks, countThreads, sharedBytes, uint64(device), uint64(first)),
			s.StopTimer(),
			s.Download(host, device),
			s.Wait())
		if err != nil {
			return err
		}
		for i := range uint32(countBlocks * countThreads) {
			if got := binary.LittleEndian.Uint32(host[4*i:]); got != first+i {
				return fmt.Errorf("out[%d] = %d, want %d", i, got, first+i)
			}
		}
		elapsed, err := s.Elapsed()
		if wall := time.Since(began); err == nil && (elapsed <= 0 || elapsed > 2*wall) {
			return fmt.Errorf("the timer read %v within %v", elapsed, wall)
		}
		return err
	})
}

func TestProperties(t *testing.T) {
	cards := needCard(t)
	t.Logf("CUDA %s: %+v", Version(), cards)
	for _, p := range cards {
		if p.Name == "" || p.Major < 3 || p.Multiprocessors < 1 || p.Memory < 1<<28 {
			t.Errorf("implausible properties %+v", p)
		}
	}
	if !strings.Contains(Version(), ".") {
		t.Errorf("Version() = %q", Version())
	}
	_, err := Open(len(cards))
	wantError(t, err, "there is no GPU")
}

func TestCopyRoundTrip(t *testing.T) {
	card := openCard(t)
	for _, size := range []int{0, 1, 1<<20 + 3} {
		must(t, withBuffers(card, size, func(s *Stream, host []byte, device Pointer) error {
			for i := range host {
				host[i] = byte(1 + i%251)
			}
			want := bytes.Clone(host)
			must(t, errors.Join(s.Upload(device, host), s.Wait()))
			clear(host)
			must(t, errors.Join(s.Download(host, device), s.Wait()))
			if !bytes.Equal(host, want) {
				t.Errorf("%d bytes came back changed", size)
			}
			return nil
		}))
	}
}

func TestLaunchAndTimer(t *testing.T) {
	card := openCard(t)
	must(t, runCount(card, loadCount(t, card), 7, 0))
}

func TestKernelMayUseAllSharedMemory(t *testing.T) {
	card := openCard(t)
	kernel, most := loadCount(t, card), card.SharedPerBlock-countStaticShared
	must(t, runCount(card, kernel, 0, most))
	wantError(t, runCount(card, kernel, 0, card.SharedPerBlock+1), "cuLaunchKernel of count")
	must(t, card.Do(func() error {
		few, fewErr := kernel.BlocksPerMultiprocessor(countThreads, most)
		many, manyErr := kernel.BlocksPerMultiprocessor(countThreads, 0)
		if few < 1 || many <= few {
			t.Errorf("%d blocks fit with all shared memory, and %d with none", few, many)
		}
		return errors.Join(fewErr, manyErr)
	}))
}

func TestOutOfMemoryIsExplained(t *testing.T) {
	card := openCard(t)
	err := card.Do(func() error {
		free, err := card.FreeMemory()
		if err != nil || free <= 0 || free > card.Memory {
			t.Fatalf("FreeMemory() = %d, %v on a card of %d bytes", free, err, card.Memory)
		}
		_, err = Alloc(2 * int(card.Memory))
		return err
	})
	wantError(t, err, "cuMemAlloc", "out of memory", "nvidia-smi")
	must(t, runCount(card, loadCount(t, card), 0, 0))
}

func TestBadModulesAreExplained(t *testing.T) {
	card := openCard(t)
	must(t, card.Do(func() error {
		_, err := card.LoadModule(strings.Replace(countPTX, "add.u32 %value", "add.u32 %undeclared", 1))
		wantError(t, err, "compiling", "undeclared")
		if strings.Contains(fmt.Sprint(err), "\n") {
			t.Errorf("the error has several lines: %v", err)
		}

		module, err := card.LoadModule(countPTX)
		must(t, err)
		_, err = module.Kernel("absent")
		wantError(t, err, "cuModuleGetFunction of absent")
		return nil
	}))
}

func TestDoIsConcurrentAndNests(t *testing.T) {
	card := openCard(t)
	kernel := loadCount(t, card)
	var workers sync.WaitGroup
	for worker := range uint32(32) {
		workers.Go(func() {
			err := card.Do(func() error {
				for round := range uint32(8) {
					if err := runCount(card, kernel, worker<<20+round, 0); err != nil {
						return err
					}
				}
				_, err := card.FreeMemory() // the inner calls must leave the context current
				return err
			})
			if err != nil {
				t.Error(err)
			}
		})
	}
	workers.Wait()
}

func TestClosingOneShareLeavesTheOther(t *testing.T) {
	kept, closed := openCard(t), openCard(t)
	kernel := loadCount(t, kept)
	must(t, errors.Join(closed.Close(), closed.Close()))
	wantError(t, closed.Do(func() error { return nil }), "closed")
	must(t, runCount(kept, kernel, 0, 0))
}
