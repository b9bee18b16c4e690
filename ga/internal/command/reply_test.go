package command

import (
	"bufio"
	"fmt"
	"strings"
	"testing"
)

func TestReplies(t *testing.T) {
	for _, c := range []struct{ printed, names, want string }{
		{`{"a": 1, "ok": true, "b": false, "more": [{"c": "}"}]}` + "\n7\n", "b a ok", "[0 1 1]"},
		{"\uFEFF\r\n \r\n2.5e-3\r\n", "fitness", "[0.0025]"},
		{"-.5", "fitness", "[-0.5]"},
		{"{\n  \"a\": 3,\n  \"s\": \"\\\"{\"\n}\n4\n", "a", "[3]"},
		{`{"NaN": 4, "other": -Infinity}`, "NaN", "[4]"},
		{`{"a": NaN, "b": 1}`, "a b", "[]"},
		{`{"a": -Infinity}`, "a", "[]"},
		{`{"a": null}`, "a", "[]"},
		{`{"a": 1e999}`, "a", "[]"},
		{"-nan\n", "a", "[]"},
		{"null\n", "a b", "[]"},
		{"3\n", "fitness b", "the reply is the number 3"},
		{"1.5\n{\"a\": 3}\n", "a", "the reply is the number 1.5"},
		{`{"a": "3"}`, "a", `the reply's field "a" is "3"`},
		{`{"A": 3}`, "a", `the reply has no field "a", only ["A"]`},
		{"[3]\n", "a", "the reply is a list"},
		{"[\n1,\n2]\n", "fitness", "[1 2]"},
		{`{"residuals": [1, 2], "a": 3}`, "fitness a", "[1 2 3]"},
		{`{"residuals": [1, 2], "fitness": 3}`, "fitness", "[3]"},
		{`{"a": [1, NaN]}`, "a", "[]"},
		{`{"a": []}`, "a", `the reply's field "a" is []`},
		{`{"a": [[1]]}`, "a", `the reply's field "a" is [[1]]`},
		{"[info\n3\n", "fitness", `the program printed "[info"`},
		{"1,5\n", "a", "the program printed"},
		{"{'a': 1}\n", "a", "the program printed"},
		{`{"a": 1`, "a", "the program printed"},
	} {
		text, err := readReply(bufio.NewReader(strings.NewReader(c.printed)))
		if err != nil {
			t.Fatalf("%q: %v", c.printed, err)
		}
		var fields []float64
		reply, failure := standardise(text)
		if failure == nil {
			fields, _, failure = readFields(reply, strings.Fields(c.names))
		}
		got := fmt.Sprint(fields)
		if failure != nil {
			got = failure.Cause
		}
		if !strings.HasPrefix(got, c.want) {
			t.Errorf("%q gives %s, want %s", c.printed, got, c.want)
		}
	}
}
