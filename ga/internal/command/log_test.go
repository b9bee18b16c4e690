package command

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/gpreg/gpreg/internal/genetic"
)

func writeLog(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "log.jsonl")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func readLog(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestLogHasALineForEachEvaluation(t *testing.T) {
	path := filepath.Join(t.TempDir(), "log.jsonl")
	newTrial(t, "crash", Config{Log: path}).open(7, 0, false).expect("[[2] [] [2]]", nil, 1, -1, 1)
	const want = `{"format_version":1,"evaluation":1,"seed":7,"problem":"p0123456789ab","values":{"x":1},"reply":{"f":2,"note":"fine"}}
{"format_version":1,"evaluation":2,"seed":7,"problem":"p0123456789ab","values":{"x":-1},"error":"the program ended with no reply (exit status 9)","stderr":"the mesh is tangled"}
`
	if got := regexp.MustCompile(`,"seconds":[\d.e-]+`).ReplaceAllString(readLog(t, path), ""); got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestAResumedRunRepeatsNothing(t *testing.T) {
	for _, torn := range []string{"", `{"form`, lineStart + `5,"seed":7,"prob`} {
		before := readLog(t, "testdata/version1.jsonl") + torn
		path := writeLog(t, before)
		r := newTrial(t, "plain", Config{Log: path}).open(7, 7, true)
		r.expect("[[10] [20] [] [] [10] [12] [18] []]", genetic.ErrSpent, 1, 2, 3, 4, 5, 6, 9, 10)
		r.open(7, 7, true).expect("[[10] [10] [18]]", nil, 1, 5, 9)
		r.open(7, 7, false).expect("[[2]]", nil, 1)
		r.expectGiven("5 6 9 1")
		if !strings.HasPrefix(readLog(t, path), before) {
			t.Error("the earlier lines have changed")
		}
	}
}

func TestTheFailuresThatEndedARunAreTriedAgain(t *testing.T) {
	config := Config{Log: writeLog(t, "")}
	newTrial(t, "crash", config).open(1, 0, false).expect("", genetic.ErrFailing, append([]float64{-99, 1}, series(-1, 30)...)...)
	r := newTrial(t, "plain", config).open(1, 0, true)
	r.expect("[[] [2] [-2]]", nil, -99, 1, -1)
	r.open(1, 0, true).expect("[[-2] [-4]]", nil, -1, -2)
	if r.expectGiven("-1 -2"); r.Spent() != 4 {
		t.Errorf("%d are spent", r.Spent())
	}
}

func TestAnotherKindOfFileIsRefused(t *testing.T) {
	for _, text := range []string{"x,y\n1,2\n", `{"format_version":1,"seed":1}`, `{"format_version":2,"evaluation":1}`, "print(1)"} {
		path := writeLog(t, text)
		if err := New(Config{Log: path}).Open(1, 0, false); err == nil || !strings.Contains(err.Error(), "line 1") || readLog(t, path) != text {
			t.Errorf("%q gives %v", text, err)
		}
	}
}
