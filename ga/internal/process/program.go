package process

import (
	"sync"

	"github.com/moby/sys/atomicwriter"
)

// forking keeps a new process from briefly inheriting a program that is open for writing, and so cannot be run.
var forking sync.RWMutex

// WriteProgram saves an executable, whole or not at all.
func WriteProgram(path string, image []byte) error {
	forking.Lock()
	defer forking.Unlock()
	return atomicwriter.WriteFile(path, image, 0o700)
}
