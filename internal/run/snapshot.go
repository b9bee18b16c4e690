package run

import (
	"bytes"
	"encoding/gob"
	"fmt"
)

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
