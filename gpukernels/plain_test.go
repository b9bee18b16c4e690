//go:build !(cuda && linux)

package gpukernels

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestBuildHintNeedsACard(t *testing.T) {
	root := t.TempDir()
	if hint := buildHint(root); hint != "" {
		t.Errorf("with no card: %q", hint)
	}
	if err := os.MkdirAll(filepath.Join(root, "dev", "nvidiactl"), 0o755); err != nil {
		t.Fatal(err)
	}
	if hint := buildHint(root); !strings.Contains(hint, "`make`") {
		t.Errorf("with a card: %q", hint)
	}
}
