package run

import (
	"bytes"
	"encoding/gob"
	"errors"
	"slices"
)

// ErrTooLarge says that a parcel has no room for even one individual.
var ErrTooLarge = errors.New("an individual is too large for a message between workers")

// Pack encodes as many of the first items as fit a limit, or returns nil if there are none.
func Pack[T any](items []T, limit int) ([]byte, error) {
	for count := len(items); count > 0; {
		var out bytes.Buffer
		if err := gob.NewEncoder(&out).Encode(items[:count]); err != nil || out.Len() <= limit {
			return out.Bytes(), err
		} else if count == 1 {
			return nil, ErrTooLarge
		}
		count = max(1, count*limit/out.Len())
	}
	return nil, nil
}

// Unpack joins the items of some parcels. It leaves out, and counts, any parcel that is not all sound.
func Unpack[T any](parcels [][]byte, isSound func(T) bool) (all []T, malformed int) {
	for _, parcel := range parcels {
		var items []T
		err := gob.NewDecoder(bytes.NewReader(parcel)).Decode(&items)
		if err != nil || slices.ContainsFunc(items, func(item T) bool { return !isSound(item) }) {
			malformed++
		} else {
			all = append(all, items...)
		}
	}
	return all, malformed
}
