//go:build cuda && linux

package gpukernels

import (
	"cmp"
	"embed"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gpreg/gpreg/gpukernels/internal/driver"
	"github.com/gpreg/gpreg/internal/run"
)

// Built reports whether this binary has the GPU back end.
const Built = true

const warpSize = 32

//go:embed ptx/*.ptx
var ptx embed.FS

// Cards lists the usable cards. If there are none, the error says why.
func Cards() ([]Card, error) {
	found, err := driver.Cards()
	var cards []Card
	for index, card := range found {
		if tooOld := card.CheckCapability(); tooOld != nil {
			err = cmp.Or(err, tooOld)
			continue
		}
		cards = append(cards, Card{
			Index: index, Name: card.Name, Capability: fmt.Sprintf("%d.%d", card.Major, card.Minor), Memory: card.Memory,
			Multiprocessors: card.Multiprocessors, DoubleRatio: card.DoubleRatio, HasWatchdog: card.HasWatchdog,
		})
	}
	if len(cards) == 0 {
		return nil, err
	}
	return cards, nil
}

// BuildHint says how to get the GPU build, if this binary lacks it and the
// machine has an NVIDIA card. Otherwise it returns "".
func BuildHint() string { return "" }

// OpenEarly begins to open cards, which takes a third of a second, and keeps them
// open until the program ends. A failure is reported when the card is next opened.
func OpenEarly(cards ...int) {
	for _, card := range cards {
		open, _ := keptDevices.LoadOrStore(card, sync.OnceValues(func() (*device, error) {
			d, err := openDevice(card)
			if err == nil {
				d.isKept = true
			}
			return d, err
		}))
		go func() { _, _ = open.(opener)() }()
	}
}

type opener = func() (*device, error)

// keptDevices has an opener for each card that was opened early. Its evaluators share one device, so that only the
// first pays for loading kernels and pinning memory, and none for freeing it.
var keptDevices sync.Map

// keptOrOpened returns the device of a card that was opened early, or else a new one.
func keptOrOpened(card int) (*device, error) {
	if open, isKept := keptDevices.Load(card); isKept {
		return open.(opener)()
	}
	return openDevice(card)
}

// device is an open card, with what every kind of kernel needs.
type device struct {
	card   *driver.Card
	isKept bool // until the program ends
	lanes  run.Spares[lane]

	onCard *recycler[driver.Pointer]
	pinned *recycler[[]byte]

	modules onceEach[string, *driver.Module]
	kernels onceEach[[2]string, *kernel]

	timing     atomic.Bool
	kernelTime atomic.Int64
}

// openCard is replaced by tests, which have only one kind of card.
var openCard = driver.Open

func openDevice(index int) (*device, error) {
	card, err := openCard(index)
	if err != nil {
		return nil, err
	}
	onCard, pinned := newRecycler(driver.Alloc, driver.Pointer.Free), newRecycler(driver.AllocPinned, driver.FreePinned)
	return &device{card: card, onCard: onCard, pinned: pinned}, nil
}

func (d *device) freeMemory() (free int64, err error) {
	err = d.card.Do(func() (err error) {
		free, err = d.card.FreeMemory()
		return err
	})
	return free, err
}

func (d *device) Close() error {
	if d.isKept {
		return nil
	}
	err := d.card.Do(func() error {
		var err error
		for _, lane := range d.lanes.Drain() {
			err = cmp.Or(err, lane.close())
		}
		return cmp.Or(err, d.onCard.drain(), d.pinned.drain())
	})
	return cmp.Or(err, d.card.Close())
}

func (d *device) KernelTime(work func() error) (time.Duration, error) {
	d.kernelTime.Store(0)
	d.timing.Store(true)
	defer d.timing.Store(false)
	err := work()
	return time.Duration(d.kernelTime.Load()), err
}

// module loads a module on first use: the driver takes a while to compile one that is not in its cache.
func (d *device) module(name string) (*driver.Module, error) {
	return d.modules.get(name, func() (*driver.Module, error) {
		source, err := ptx.ReadFile("ptx/" + name + ".ptx")
		if err != nil {
			return nil, err
		}
		return d.card.LoadModule(string(source))
	})
}

func (d *device) kernel(moduleName, name string) (*kernel, error) {
	return d.kernels.get([2]string{moduleName, name}, func() (*kernel, error) {
		module, err := d.module(moduleName)
		if err != nil {
			return nil, err
		}
		found, err := module.Kernel(name)
		return &kernel{Kernel: found, card: d.card}, err
	})
}

// onceEach makes the value of each key once. Making one does not hold up the callers that want another.
type onceEach[Key comparable, Value any] struct{ makers sync.Map }

func (o *onceEach[Key, Value]) get(key Key, create func() (Value, error)) (Value, error) {
	maker, ok := o.makers.Load(key)
	if !ok {
		maker, _ = o.makers.LoadOrStore(key, sync.OnceValues(create))
	}
	return maker.(func() (Value, error))()
}

// kernel remembers the best block size for each need of shared memory.
type kernel struct {
	*driver.Kernel
	card  *driver.Card
	warps sync.Map // bytes for each warp -> warps in a block
}

// warpsPerBlock returns the block size that keeps the most warps on a
// multiprocessor, given the card's registers and shared memory.
func (k *kernel) warpsPerBlock(sharedPerWarp int) (int, error) {
	if known, ok := k.warps.Load(sharedPerWarp); ok {
		return known.(int), nil
	}
	best, mostResident := 0, 0
	for _, warps := range []int{4, 2, 8, 1} { // the first wins a tie
		if warps*sharedPerWarp > k.card.SharedPerBlock {
			continue
		}
		blocks, err := k.BlocksPerMultiprocessor(warps*warpSize, warps*sharedPerWarp)
		if err != nil {
			return 0, err
		}
		if blocks*warps > mostResident {
			best, mostResident = warps, blocks*warps
		}
	}
	if best == 0 {
		return 0, tooLarge(k.card, sharedPerWarp)
	}
	k.warps.Store(sharedPerWarp, best)
	return best, nil
}

func tooLarge(card *driver.Card, sharedBytes int) error {
	return fmt.Errorf("a formula needs %d KB of shared memory, more than the %s has; lower --max-size or use --device cpu",
		sharedBytes>>10, card.Name)
}
