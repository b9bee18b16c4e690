package main

import (
	"os"
	"path/filepath"
	"runtime"

	"github.com/gofrs/flock"
)

// lock keeps other runs from the file until unlock is called or the process ends, however it ends. The lock is on a
// hidden file beside it, since each save renames a new file into place. On a file system without locks it succeeds.
func (d *destination) lock() (unlock func(), isFree bool) {
	dir, name := filepath.Split(d.path)
	path := dir + "." + name + ".lock"
	// A file that is written in place can bear the lock itself, except on Windows, where that would bar our own writes.
	if d.isInPlace && runtime.GOOS != "windows" {
		path = d.path
	}
	for {
		lock := flock.New(path, flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(0o666))
		isHeld, err := lock.TryLock()
		if err == nil && !isHeld {
			return nil, false
		}
		// The last holder may have removed the file between our opening and locking it.
		locked, _ := lock.Stat()
		if named, _ := os.Stat(path); isHeld && locked != nil && !os.SameFile(locked, named) {
			lock.Close()
			continue
		}
		return func() {
			// Unix must remove the file while it is locked, and Windows can only once it is closed.
			isDone := path == d.path || os.Remove(path) == nil
			if lock.Close(); !isDone {
				os.Remove(path)
			}
		}, true
	}
}
