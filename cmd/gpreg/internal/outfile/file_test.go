package outfile

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/gpreg/gpreg/ga"
)

func TestFileThatAllowsNoRenameIsWrittenOver(t *testing.T) {
	path := filepath.Join(t.TempDir(), "mounted.json")
	if err := os.WriteFile(path, []byte("middling"), 0o666); err != nil {
		t.Fatal(err)
	}
	busy := func() error { return &os.LinkError{Op: "rename", Err: syscall.EBUSY} }
	for _, want := range []string{"a good deal longer", "short"} {
		err := (&File{path: path}).replace(busy, func() ([]byte, error) { return []byte(want), nil })
		if got, _ := os.ReadFile(path); err != nil || string(got) != want {
			t.Errorf("got %q and %v, want %q", got, err, want)
		}
	}
}

func TestDiscardedPopulationLeavesNoFile(t *testing.T) {
	dir := t.TempDir()
	population := Population{File: &File{path: filepath.Join(dir, "last.csv")}}
	if err := population.Add(ga.Member{Solution: ga.Solution{Bits: strings.Repeat("1", 1<<17)}}); err != nil || population.err != nil {
		t.Fatal(err, population.err)
	}
	population.Discard()
	if left, err := os.ReadDir(dir); err != nil || len(left) > 0 {
		t.Errorf("got %v, %v", left, err)
	}
}
