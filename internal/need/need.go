// Package need skips a test whose tools are missing. Under GPREG_REQUIRE_TOOLS=1 the test fails instead.
package need

import (
	"fmt"
	"os"
	"os/exec"
	"testing"
)

// Tool ends the test unless the search for a tool gave no error.
func Tool(t testing.TB, missing error) {
	t.Helper()
	if missing == nil {
		return
	}
	if os.Getenv("GPREG_REQUIRE_TOOLS") == "1" {
		t.Fatal(missing)
	}
	t.Skip(missing)
}

// Program ends the test unless the program is on the path.
func Program(t testing.TB, name string) {
	t.Helper()
	_, err := exec.LookPath(name)
	Tool(t, err)
}

// Python returns an interpreter that has a module, or ends the test. It also tries the system's, which a version manager
// may hide.
func Python(t testing.TB, module string) string {
	t.Helper()
	for _, python := range []string{"python3", "/usr/bin/python3"} {
		if exec.Command(python, "-c", "import "+module).Run() == nil {
			return python
		}
	}
	Tool(t, fmt.Errorf("the module %s of Python is not installed", module))
	return ""
}
