//go:build cuda && linux

package gpukernels

import (
	"testing"

	"github.com/gpreg/gpreg/gpukernels/internal/driver"
)

var CompileOwn = compileOwn

// PretendGamingCard makes every card slow in float64 and unable to launch blocks together, until a test ends.
func PretendGamingCard(t *testing.T) {
	t.Cleanup(func() { openCard = driver.Open })
	openCard = func(index int) (*driver.Card, error) {
		card, err := driver.Open(index)
		if err == nil {
			card.DoubleRatio, card.IsCooperative = 64, false
		}
		return card, err
	}
}
