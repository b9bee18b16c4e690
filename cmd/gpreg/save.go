package main

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/moby/sys/atomicwriter"
)

// destination is a file that was found to be writable before any work began.
type destination struct {
	path string // with links followed, unless it is a stream's
	mode fs.FileMode

	isInPlace bool      // no draft can be renamed to it, so it is written over
	isStream  bool      // it is a pipe or a device, which holds nothing to lose, and cannot take back what was written
	stream    io.Writer // gpreg's own standard output or error, if that is the stream
}

// newDestination checks path without touching what is there.
func newDestination(path string) (*destination, error) {
	d := &destination{path: path, isStream: isStream(path)}
	if d.isStream {
		return d, nil
	}
	if err := d.prepare(); err != nil {
		return nil, fmt.Errorf("cannot save to %s: %w; name a file that you can write, in a directory that exists", path, withoutPath(err))
	}
	return d, nil
}

func isStream(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode()&(fs.ModeNamedPipe|fs.ModeCharDevice|fs.ModeSocket) != 0
}

func (d *destination) prepare() (err error) {
	// A rename would replace a symbolic link, so write to the file behind it.
	d.path = followLinks(d.path)
	existing, statErr := os.Lstat(d.path)
	if statErr == nil && !existing.Mode().IsRegular() {
		return errors.New("it is not a regular file")
	}
	if d.mode, err = newFileMode(d.path); statErr != nil {
		return err
	}
	d.mode, d.isInPlace = existing.Mode().Perm(), err != nil
	// Renaming over a read-only file would succeed, so ask whether it may be written.
	file, err := os.OpenFile(d.path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return file.Close()
}

// followLinks also follows a link to a file that does not exist yet, which filepath.EvalSymlinks does not.
func followLinks(path string) string {
	const mostLinks = 40
	for range mostLinks {
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if dir, _ := filepath.Split(path); !filepath.IsAbs(target) {
			target = dir + target
		}
		path = target
	}
	dir, name := filepath.Split(path)
	if resolved, err := filepath.EvalSymlinks(dir + "."); err == nil {
		return filepath.Join(resolved, name)
	}
	return path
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

func (d *destination) saveJSON(document any) error {
	data, err := encodeJSON(document, true)
	if err != nil {
		return d.explain(err)
	}
	return d.save(data)
}

func (d *destination) save(data []byte) error {
	return d.replace(func() error { return atomicwriter.WriteFile(d.path, data, d.mode) }, func() ([]byte, error) { return data, nil })
}

// replace changes the file whole or not at all, by calling rename to move a draft there. Where no rename is allowed,
// as for a file that is mounted into a container, it writes the content over the file.
func (d *destination) replace(rename func() error, content func() ([]byte, error)) error {
	if !d.isStream && !d.isInPlace {
		err := rename()
		if _, isRefused := errors.AsType[*os.LinkError](err); !isRefused {
			d.syncDirectory()
			return d.explain(err)
		}
	}
	data, err := content()
	switch {
	case err != nil:
		return d.explain(err)
	case d.isStream:
		return d.send(data)
	}
	return d.overwrite(data)
}

// syncDirectory makes a new name last through a power cut, where the system allows that.
func (d *destination) syncDirectory() {
	if dir, err := os.Open(filepath.Dir(d.path)); err == nil {
		_ = dir.Sync()
		dir.Close()
	}
}

// overwrite first writes what lies past the end of the old content, so that a full disk leaves that content whole.
func (d *destination) overwrite(data []byte) error {
	file, err := os.OpenFile(d.path, os.O_WRONLY, 0)
	if err != nil {
		return d.explain(err)
	}
	defer file.Close()
	oldSize, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return d.explain(err)
	}
	overlap := min(oldSize, int64(len(data)))
	if _, err := file.Write(data[overlap:]); err != nil {
		_ = file.Truncate(oldSize)
		return d.explain(err)
	}
	_, err = file.WriteAt(data[:overlap], 0)
	if err = cmp.Or(err, file.Truncate(int64(len(data))), file.Sync()); err != nil {
		return fmt.Errorf("cannot save to %s: %w; the file may be damaged", d.path, withoutPath(err))
	}
	return nil
}

// openStream waits, if the stream is a named pipe, until that has a reader.
func (d *destination) openStream() (stream io.Writer, release func() error, err error) {
	if d.stream != nil {
		return d.stream, func() error { return nil }, nil
	}
	file, err := os.OpenFile(d.path, os.O_WRONLY, 0)
	return file, file.Close, err
}

func (d *destination) send(data []byte) error {
	stream, release, err := d.openStream()
	if err == nil {
		_, err = stream.Write(data)
		err = cmp.Or(err, release())
	}
	if err != nil {
		return fmt.Errorf("cannot write to %s: %w", d.path, withoutPath(err))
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

// sameAs compares the directories and the names too, since neither file need exist yet.
func (d *destination) sameAs(other *destination) bool {
	dir, name := filepath.Split(d.path)
	otherDir, otherName := filepath.Split(other.path)
	return isSameFile(d.path, other.path) || name == otherName && isSameFile(dir+".", otherDir+".")
}

func isSameFile(path, otherPath string) bool {
	info, _ := os.Stat(path)
	other, _ := os.Stat(otherPath)
	return os.SameFile(info, other)
}
