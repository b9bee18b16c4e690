package run

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// DeviceKind is where a search is asked to run.
type DeviceKind uint8

// The kinds of device.
const (
	Auto DeviceKind = iota
	CPU
	CUDA
)

// Device is the value of --device. The zero value is auto.
type Device struct {
	Kind DeviceKind
	Card int
}

// ParseDevice reads auto, cpu, cuda or cuda:N. Empty text is auto.
func ParseDevice(text string) (Device, error) {
	switch text {
	case "", "auto":
		return Device{}, nil
	case "cpu":
		return Device{Kind: CPU}, nil
	case "cuda":
		return Device{Kind: CUDA}, nil
	}
	if number, ok := strings.CutPrefix(text, "cuda:"); ok {
		if card, err := strconv.ParseUint(number, 10, 16); err == nil {
			return Device{CUDA, int(card)}, nil
		}
	}
	return Device{}, fmt.Errorf("unknown --device %q; use auto, cpu, cuda, or cuda:N for card N of `gpreg devices`", text)
}

func (d Device) String() string {
	switch d.Kind {
	case CPU:
		return "cpu"
	case CUDA:
		return fmt.Sprintf("cuda:%d", d.Card)
	}
	return "auto"
}

// HasTimeForCard reports whether a run may last long enough for a card to earn its
// start-up, which is about half a second.
func HasTimeForCard(l Limits) bool { return l.Time == 0 || l.Time >= 2*time.Second }

// Math is the arithmetic of a search.
type Math uint8

// The kinds of arithmetic.
const (
	Fast   Math = iota // float32, with denormals flushed and the card's approximate functions
	IEEE               // float32, with correctly rounded division and accurate functions
	Double             // float64
)

var mathNames = []string{"fast", "ieee", "double"}

// ParseMath reads fast, ieee or double. Empty text is fast.
func ParseMath(text string) (Math, error) {
	index := slices.Index(mathNames, text)
	if index < 0 && text != "" {
		return 0, fmt.Errorf("unknown --math %q; use fast, ieee or double", text)
	}
	return Math(max(index, 0)), nil
}

func (m Math) String() string { return mathNames[m] }
