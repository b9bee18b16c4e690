package outfile

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/moby/sys/atomicwriter"

	"github.com/gpreg/gpreg/cmd/gpreg/internal/display"
	"github.com/gpreg/gpreg/cmd/gpreg/internal/infile"
)

// File is an output that was found to be writable before any work began.
type File struct {
	path string // with links followed, except for a stream
	mode fs.FileMode

	isInPlace bool      // no draft can be renamed to it, so it is written over
	isStream  bool      // it is a pipe or a device, which holds nothing to lose, and cannot take back what was written
	stream    io.Writer // gpreg's own standard output or error, if that is the stream
}

// NewFile checks that path can be written, without touching what is there.
func NewFile(path string) (*File, error) {
	f := &File{path: path, isStream: isStream(path)}
	if f.isStream {
		return f, nil
	}
	if err := f.prepare(); err != nil {
		const remedy = "name a file that you can write, in a directory that exists"
		return nil, fmt.Errorf("cannot save to %s: %w; %s", path, infile.WithoutPath(err), remedy)
	}
	return f, nil
}

func isStream(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode()&(fs.ModeNamedPipe|fs.ModeCharDevice|fs.ModeSocket) != 0
}

func (f *File) prepare() (err error) {
	// A rename would replace a symbolic link, so write to the file behind it.
	f.path = followLinks(f.path)
	existing, statErr := os.Lstat(f.path)
	if statErr == nil && !existing.Mode().IsRegular() {
		return errors.New("it is not a regular file")
	}
	f.mode, err = newFileMode(f.path)
	if statErr != nil {
		return err
	}
	f.mode, f.isInPlace = existing.Mode().Perm(), err != nil
	// Renaming over a read-only file would succeed, so ask whether it may be written.
	file, err := os.OpenFile(f.path, os.O_WRONLY, 0)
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

func (f *File) saveJSON(document any) error {
	data, err := display.JSON(document, true)
	if err != nil {
		return f.explain(err)
	}
	return f.save(data)
}

func (f *File) save(data []byte) error {
	rename := func() error { return atomicwriter.WriteFile(f.path, data, f.mode) }
	return f.replace(rename, func() ([]byte, error) { return data, nil })
}

// replace changes the file whole or not at all, by calling rename to move a draft there. Where no rename is allowed,
// as for a file that is mounted into a container, it writes the content over the file.
func (f *File) replace(rename func() error, content func() ([]byte, error)) error {
	if !f.isStream && !f.isInPlace {
		err := rename()
		if _, isRefused := errors.AsType[*os.LinkError](err); !isRefused {
			f.syncDirectory()
			return f.explain(err)
		}
	}
	data, err := content()
	switch {
	case err != nil:
		return f.explain(err)
	case f.isStream:
		return f.send(data)
	}
	return f.overwrite(data)
}

// syncDirectory makes a new name last through a power cut, where the system allows that.
func (f *File) syncDirectory() {
	if dir, err := os.Open(filepath.Dir(f.path)); err == nil {
		_ = dir.Sync()
		dir.Close()
	}
}

// overwrite first writes what lies past the end of the old content, so that a full disk leaves that content whole.
func (f *File) overwrite(data []byte) error {
	file, err := os.OpenFile(f.path, os.O_WRONLY, 0)
	if err != nil {
		return f.explain(err)
	}
	defer file.Close()
	oldSize, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return f.explain(err)
	}
	overlap := min(oldSize, int64(len(data)))
	if _, err := file.Write(data[overlap:]); err != nil {
		_ = file.Truncate(oldSize)
		return f.explain(err)
	}
	_, err = file.WriteAt(data[:overlap], 0)
	if err = cmp.Or(err, file.Truncate(int64(len(data))), file.Sync()); err != nil {
		return fmt.Errorf("cannot save to %s: %w; the file may be damaged", f.path, infile.WithoutPath(err))
	}
	return nil
}

// openStream waits, if the stream is a named pipe, until that has a reader.
func (f *File) openStream() (stream io.Writer, release func() error, err error) {
	if f.stream != nil {
		return f.stream, func() error { return nil }, nil
	}
	file, err := os.OpenFile(f.path, os.O_WRONLY, 0)
	return file, file.Close, err
}

func (f *File) send(data []byte) error {
	stream, release, err := f.openStream()
	if err == nil {
		_, err = stream.Write(data)
		err = cmp.Or(err, release())
	}
	if err != nil {
		return fmt.Errorf("cannot write to %s: %w", f.path, infile.WithoutPath(err))
	}
	return nil
}

// removeLeftovers deletes the files that a killed run was about to rename.
func (f *File) removeLeftovers() {
	dir, name := filepath.Split(f.path)
	entries, _ := os.ReadDir(dir + ".")
	for _, entry := range entries {
		// A recent draft may belong to another run, whose file's name only adds digits to this name.
		digits, ok := strings.CutPrefix(entry.Name(), ".tmp-"+name)
		if !ok || strings.Trim(digits, "0123456789") != "" {
			continue
		}
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > time.Minute {
			os.Remove(dir + entry.Name())
		}
	}
}

// explain adds the path to the error, if any, of a save.
func (f *File) explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot save to %s: %w; any earlier file is unchanged", f.path, infile.WithoutPath(err))
}

// sameAs compares the directories and the names too, since neither file need exist yet.
func (f *File) sameAs(other *File) bool {
	dir, name := filepath.Split(f.path)
	otherDir, otherName := filepath.Split(other.path)
	return isSameFile(f.path, other.path) || name == otherName && isSameFile(dir+".", otherDir+".")
}

func isSameFile(path, otherPath string) bool {
	info, _ := os.Stat(path)
	other, _ := os.Stat(otherPath)
	return os.SameFile(info, other)
}

// lock keeps other runs from the file until unlock is called or the process ends, however it ends. The lock is on a
// hidden file beside it, since each save renames a new file into place. On a file system without locks it succeeds.
func (f *File) lock() (unlock func(), isFree bool) {
	dir, name := filepath.Split(f.path)
	path := dir + "." + name + ".lock"
	// A file that is written in place can bear the lock itself, except on Windows, where that would bar our own writes.
	if f.isInPlace && runtime.GOOS != "windows" {
		path = f.path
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
			isDone := path == f.path || os.Remove(path) == nil
			lock.Close()
			if !isDone {
				os.Remove(path)
			}
		}, true
	}
}
