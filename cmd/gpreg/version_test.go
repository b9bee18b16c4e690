package main

import (
	"os"
	"path/filepath"
	"testing"
)

func TestBuildsShareAnIdentityOnlyIfTheyShareTheirSource(t *testing.T) {
	const one, other = "1111111111112222", "3333333333334444"
	type binary struct {
		build
		content string
	}
	alike := [][]binary{
		{{build{"v0.1.0", one}, "cpu"}, {build{"v0.1.0", one}, "cuda"}, {build{"v0.1.0", ""}, "from a proxy"}},
		{{build{"v0.0.0-20260101000000-111111111111", one}, "go install"}, {build{"1111111", one}, "make dist"}, {build{"", one}, "cpu"}},
		{{build{"", other}, "cpu"}},
		{{build{}, "cpu"}, {build{}, "cpu"}},
		{{build{}, "cuda"}},
		{{build{"v0.1.0+dirty", one}, "an edit"}},
		{{build{"v0.1.0+dirty", one}, "another edit"}},
		{{build{"v0.1.0-dirty", one}, "a third edit"}},
	}
	groupOf, path := map[string]int{}, filepath.Join(t.TempDir(), "gpreg")
	for group, binaries := range alike {
		for i, b := range binaries {
			identity, err := b.identity(func() (string, error) { return path, os.WriteFile(path, []byte(b.content), 0o600) })
			if earlier, isSeen := groupOf[identity]; err != nil || isSeen != (i > 0) || isSeen && earlier != group {
				t.Errorf("%+v: got %q, %v", b, identity, err)
			}
			groupOf[identity] = group
		}
	}
}
