//go:build cuda && linux

package driver

import (
	"debug/elf"
	"errors"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"gorgonia.org/cu"
)

// skipUnless skips the test, or fails it when the environment variable says that it must run.
func skipUnless(t *testing.T, required string, reason any) {
	t.Helper()
	if os.Getenv(required) == "1" {
		t.Fatalf("%v, and %s is set", reason, required)
	}
	t.Skip(reason)
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got error %v, want one that says %q", err, part)
		}
	}
}

func TestNoDriverIsExplained(t *testing.T) {
	if loadDriver() == nil {
		t.Skip("this machine has a driver")
	}
	_, err := Cards()
	wantError(t, err, "no NVIDIA driver", "libcuda.so.1", "install")
	_, err = Open(0)
	wantError(t, err, "no NVIDIA driver")
	if version := Version(); version != "" {
		t.Errorf("Version() = %q, want none", version)
	}
	if _, err := cu.NumDevices(); err != cu.NoDevice {
		t.Errorf("a forwarder returned %v, want %v", err, cu.NoDevice)
	}
}

func TestHiddenCardsAreExplained(t *testing.T) {
	if os.Getenv("CUDA_VISIBLE_DEVICES") == "-1" && loadDriver() == nil {
		_, err := Cards()
		wantError(t, err, "CUDA_VISIBLE_DEVICES")
		return
	}
	needCard(t)
	// The driver reads the variable only once, so this takes a new process.
	child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), "CUDA_VISIBLE_DEVICES=-1")
	if output, err := child.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}

func TestBinaryNeitherNeedsNorShadowsTheDriver(t *testing.T) {
	binary, err := elf.Open("/proc/self/exe")
	if err != nil {
		t.Fatal(err)
	}
	defer binary.Close()
	libraries, librariesErr := binary.ImportedLibraries()
	symbols, symbolsErr := binary.DynamicSymbols()
	if err := errors.Join(librariesErr, symbolsErr); err != nil {
		t.Fatal(err)
	}
	for _, library := range libraries {
		if strings.HasPrefix(library, "libcuda") {
			t.Errorf("the binary cannot start without %s", library)
		}
	}
	functions := regexp.MustCompile(`^cu(Init|Ctx|Mem|Module|Stream|LaunchKernel)`)
	for _, symbol := range symbols {
		if functions.MatchString(symbol.Name) {
			t.Errorf("%s is a dynamic symbol", symbol.Name)
		}
	}
}

func TestErrorsNameCallAndRemedy(t *testing.T) {
	const unsupportedPTX = cu.Success + 222 // gorgonia.org/cu has no name for it
	for code, remedy := range map[error]string{
		cu.NoDevice:       "nvidia-smi",
		cu.OutOfMemory:    "smaller population",
		cu.IllegalAddress: "report it",
		unsupportedPTX:    "too old",
	} {
		err := explain("cuSomething", code)
		wantError(t, err, "cuSomething", remedy)
	}
}

func TestOldDriversAndCardsAreRefused(t *testing.T) {
	wantError(t, checkVersion(11_080), "11.8", "update")
	wantError(t, Properties{Name: "GTX 980", Major: 5, Minor: 2}.CheckCapability(), "GTX 980", "5.2", "6.0")
	if err := errors.Join(checkVersion(12_000), Properties{Major: 6}.CheckCapability()); err != nil {
		t.Error(err)
	}
}
