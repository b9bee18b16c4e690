package main

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/moby/sys/atomicwriter"
)

// destination is a file that was found to be writable before any work began.
type destination struct {
	path string
	mode fs.FileMode
}

// newDestination checks path without touching what is there.
func newDestination(path string, inputs ...fs.FileInfo) (*destination, error) {
	if existing, err := os.Stat(path); err == nil {
		for _, input := range inputs {
			if os.SameFile(existing, input) {
				return nil, usagef("%s is also an input and would be lost; save under another name", path)
			}
		}
	}
	d := &destination{path: path}
	if err := d.prepare(); err != nil {
		return nil, fmt.Errorf("cannot save to %s: %w; name a file that you can write, in a directory that exists", path, withoutPath(err))
	}
	return d, nil
}

func (d *destination) prepare() (err error) {
	// atomicwriter refuses a symbolic link, so write to the file behind it.
	if resolved, err := filepath.EvalSymlinks(d.path); err == nil {
		d.path = resolved
	}
	existing, statErr := os.Lstat(d.path)
	if statErr == nil && !existing.Mode().IsRegular() {
		return errors.New("it is not a regular file")
	}
	if d.mode, err = newFileMode(d.path); err != nil || statErr != nil {
		return err
	}
	d.mode = existing.Mode().Perm()
	// Renaming over a read-only file would succeed, so ask whether it may be written.
	file, err := os.OpenFile(d.path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return file.Close()
}

// createBeside makes a hidden file that can be renamed to path.
func createBeside(path string, mode fs.FileMode) (*os.File, error) {
	dir, name := filepath.Split(path)
	return os.OpenFile(dir+".tmp-"+name+rand.Text()[:10], os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
}

// newFileMode creates a file beside path, as atomicwriter will. That proves the
// directory writable, and shows what the umask, which atomicwriter ignores, allows.
func newFileMode(path string) (fs.FileMode, error) {
	probe, err := createBeside(path, 0o666)
	if err != nil {
		return 0, err
	}
	defer os.Remove(probe.Name())
	defer probe.Close()
	info, err := probe.Stat()
	if err != nil {
		return 0, err
	}
	return info.Mode().Perm(), nil
}

// saveJSON replaces the file whole, or not at all.
func (d *destination) saveJSON(document any) error {
	data, err := encodeJSON(document, true)
	if err != nil {
		return d.explain(err)
	}
	return d.save(data)
}

// save also makes the new name last through a power cut, where the system allows that.
func (d *destination) save(data []byte) error {
	if err := atomicwriter.WriteFile(d.path, data, d.mode); err != nil {
		return d.explain(err)
	}
	if dir, err := os.Open(filepath.Dir(d.path)); err == nil {
		_ = dir.Sync()
		dir.Close()
	}
	return nil
}

// removeLeftovers deletes the files that a killed run was about to rename.
func (d *destination) removeLeftovers() {
	dir, name := filepath.Split(d.path)
	entries, _ := os.ReadDir(dir + ".")
	for _, entry := range entries {
		// A recent one may be a neighbour's, whose name only adds digits to ours.
		digits, ok := strings.CutPrefix(entry.Name(), ".tmp-"+name)
		if !ok || strings.Trim(digits, "0123456789") != "" {
			continue
		}
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > time.Minute {
			os.Remove(dir + entry.Name())
		}
	}
}

// explain words the error, if any, of a failed save.
func (d *destination) explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot save to %s: %w; any earlier file is unchanged", d.path, withoutPath(err))
}

// sameAs compares the directories and the names, since neither file need exist yet.
func (d *destination) sameAs(other *destination) bool {
	dir, name := filepath.Split(d.path)
	otherDir, otherName := filepath.Split(other.path)
	here, _ := os.Stat(dir + ".")
	there, _ := os.Stat(otherDir + ".")
	return name == otherName && os.SameFile(here, there)
}
