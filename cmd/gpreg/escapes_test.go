package main

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/gpreg/gpreg/formulas/model"
)

func TestUsersTextCannotDriveTheTerminal(t *testing.T) {
	const name = "é\x1b[2J\u009b31m\u202e\a"
	for _, args := range [][]string{
		{"fit", "-", "--format=table"},
		{"fit", "-", "--format=json"},
		{"fit", "-", "--target=none"},
		{"fit", name},
		{"fit", "--" + name},
	} {
		var out, notes bytes.Buffer
		data := strings.NewReader("x" + name + "," + name + "\n1,2\n2,4\n3,7\n")
		execute(t.Context(), &streams{in: data, out: &out, err: &notes}, append(args, "--device=cpu", "--generations=1"))
		if shown := out.String() + notes.String(); strings.ContainsAny(shown, "\x1b\u009b\u202e\a") || !strings.Contains(shown, `é\x1b[2J`) {
			t.Errorf("%q printed %q", args, shown)
		}
		if args[len(args)-1] == "--format=json" {
			var saved model.Model
			if err := json.Unmarshal(out.Bytes(), &saved); err != nil || saved.Target != name {
				t.Errorf("the target came back as %q, %v", saved.Target, err)
			}
		}
	}
}
