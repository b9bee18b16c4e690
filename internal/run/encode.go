package run

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"slices"
)

// ErrTooLarge says that a parcel has no room for even one individual.
var ErrTooLarge = errors.New("an individual is too large for a message between workers")

// Pack encodes as many of the first items as fit a limit in bytes. The result is a parcel, which carries migrants
// between the workers of a cluster. It is nil if there are no items.
func Pack[T any](items []T, limit int) ([]byte, error) {
	for count := len(items); count > 0; {
		parcel, err := Encode(items[:count])
		if err != nil || len(parcel) <= limit {
			return parcel, err
		} else if count == 1 {
			return nil, ErrTooLarge
		}
		count = max(1, count*limit/len(parcel))
	}
	return nil, nil
}

// Unpack joins the items of some parcels. It leaves out, and counts, any parcel that is not all sound.
func Unpack[T any](parcels [][]byte, isSound func(T) bool) (all []T, malformed int) {
	for _, parcel := range parcels {
		var items []T
		if Decode(parcel, &items) != nil || slices.ContainsFunc(items, func(item T) bool { return !isSound(item) }) {
			malformed++
		} else {
			all = append(all, items...)
		}
	}
	return all, malformed
}

// Encode returns a search's state as a snapshot.
func Encode(state any) ([]byte, error) {
	var out bytes.Buffer
	err := gob.NewEncoder(&out).Encode(state)
	return out.Bytes(), err
}

// Decode reads a snapshot into state.
func Decode(snapshot []byte, state any) error {
	if err := gob.NewDecoder(bytes.NewReader(snapshot)).Decode(state); err != nil {
		return fmt.Errorf("the snapshot is damaged: %w", err)
	}
	return nil
}
