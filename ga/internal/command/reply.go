package command

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"

	"github.com/gpreg/gpreg/ga/internal/process"
	"github.com/gpreg/gpreg/internal/genetic"
)

// PlainField is what a reply of one number stands for. Were it any field, a stray number could pass for a reply.
const PlainField = "fitness"

// ListField is what a reply of one list stands for. A list of that name also stands for a PlainField that is missing.
const ListField = "residuals"

const mostReplyBytes = 16 << 20

var errLong = errors.New("the reply is too long")

// startsNested does not match a message such as "[info", which would swallow the lines after it.
var startsNested = regexp.MustCompile(`^(\{|\[\s*($|[-\d]))`)

// readReply returns the next line that is not blank. An open object or list goes on over more lines, as jq prints it.
func readReply(out *bufio.Reader) (text []byte, err error) {
	depth, isQuoted, isEscaped := 0, false, false
	for len(text) < mostReplyBytes {
		next, err := out.ReadByte()
		if err != nil {
			if len(trim(text)) > 0 {
				return text, nil
			}
			return nil, err
		}
		text = append(text, next)
		switch {
		case next == '\n' && len(trim(text)) == 0:
			text = text[:0]
		case next == '\n' && (depth <= 0 || isQuoted || !startsNested.Match(trim(text))):
			return text, nil
		case isEscaped:
			isEscaped = false
		case isQuoted:
			isQuoted, isEscaped = next != '"', next == '\\'
		case next == '"':
			isQuoted = true
		case next == '{' || next == '[':
			depth++
		case next == '}' || next == ']':
			depth--
		}
	}
	return text, errLong
}

func trim(text []byte) []byte { return bytes.Trim(text, " \t\r\n\uFEFF") }

func endsLine(text []byte) bool { return bytes.HasSuffix(text, []byte("\n")) }

// stringOrNotFinite matches strings too, so that what is in them is passed over.
var stringOrNotFinite = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|[-+]?\b(?i:nan|inf|infinity)\b`)

// standardise returns a reply as strict JSON, with null for the numbers that it lacks.
func standardise(text []byte) ([]byte, *process.Failure) {
	reply := trim(text)
	if json.Valid(reply) {
		return reply, nil
	}
	reply = stringOrNotFinite.ReplaceAllFunc(reply, func(match []byte) []byte {
		if match[0] == '"' {
			return match
		}
		return []byte("null")
	})
	if json.Valid(reply) {
		return reply, nil
	}
	// JSON lacks some forms of number, such as the .5 that bc prints.
	if number, err := strconv.ParseFloat(string(reply), 64); err == nil {
		return strconv.AppendFloat(nil, number, 'g', -1, 64), nil
	}
	return nil, nonsense(text)
}

func nonsense(text []byte) *process.Failure {
	return &process.Failure{
		Cause:  fmt.Sprintf("the program printed %.80q, which is not a JSON object, a list or a number", trim(text)),
		Remedy: `print only a reply such as {"cost": 1.5} for each point, and any messages to standard error`,
	}
}

// readFields returns the named fields of a reply, with lists flat, and the length of each, which is 0 for a number.
// Both are nil if any number is not finite.
func readFields(reply []byte, names []string) (fields []float64, lengths []int, _ *process.Failure) {
	var object map[string]json.RawMessage
	if _, isNumber := numberOf(reply); isNumber && slices.Equal(names, []string{PlainField}) {
		object = map[string]json.RawMessage{names[0]: reply}
	} else if string(reply) == "null" {
		return nil, nil, nil
	} else if isNumber && len(names) > 0 {
		return nil, nil, &process.Failure{
			Cause: fmt.Sprintf("the reply is the number %.40s, but the fields %q are needed", reply, names),
			Remedy: "print a JSON object that has them, and any messages to standard error; " +
				"a number alone is the field " + PlainField,
		}
	} else if isList(reply) {
		object = map[string]json.RawMessage{ListField: reply}
	} else if !isNumber && json.Unmarshal(reply, &object) != nil {
		return nil, nil, nonsense(reply)
	}
	if list := object[ListField]; object[PlainField] == nil && (isList(list) || string(list) == "null") {
		object[PlainField] = list
	}
	fields, lengths = []float64{}, make([]int, len(names))
	for i, name := range names {
		value, ok := object[name]
		switch {
		case !ok && isList(reply):
			return nil, nil, &process.Failure{
				Cause:  fmt.Sprintf("the reply is a list, but the field %q is needed", name),
				Remedy: "print a JSON object that has it; a list alone is the field " + ListField,
			}
		case !ok:
			return nil, nil, &process.Failure{
				Cause:  fmt.Sprintf("the reply has no field %q, only %.40q", name, slices.Sorted(maps.Keys(object))),
				Remedy: "check the spelling, or declare it with --var",
			}
		}
		var items []json.RawMessage
		if isList(value) && json.Unmarshal(value, &items) == nil {
			lengths[i], ok = len(items), len(items) > 0
		} else {
			items = []json.RawMessage{value}
		}
		for k := 0; k < len(items) && ok; k++ {
			var number float64
			number, ok = numberOf(items[k])
			fields = append(fields, number)
		}
		if !ok {
			return nil, nil, &process.Failure{
				Cause:  fmt.Sprintf("the reply's field %q is %.40s", name, process.Plain(string(value))),
				Remedy: "make it a number, true or false, or a list of numbers",
			}
		}
	}
	if !genetic.IsFinite(fields) {
		return nil, nil, nil
	}
	return fields, lengths, nil
}

func isList(value []byte) bool { return bytes.HasPrefix(value, []byte("[")) }

// read is readFields for a run. A list that is cut short could pass for a better one, so each field must keep
// the length that it first had.
func (c *Client) read(reply []byte) ([]float64, *process.Failure) {
	fields, lengths, failure := readFields(reply, c.config.Fields)
	if fields == nil {
		return nil, failure
	}
	c.lengths.CompareAndSwap(nil, &lengths)
	shape := func(length int) string {
		if length == 0 {
			return "a number"
		}
		return fmt.Sprint("a list of ", length)
	}
	for i, first := range c.Lengths() {
		if lengths[i] != first {
			return nil, &process.Failure{
				Cause: fmt.Sprintf("the reply's field %q is %s, and was first %s",
					c.config.Fields[i], shape(lengths[i]), shape(first)),
				Remedy: "give it the same length each time",
			}
		}
	}
	return fields, nil
}

// Lengths returns the length of each field, which is 0 for a number, or nil before any reply has shown them.
func (c *Client) Lengths() []int {
	if lengths := c.lengths.Load(); lengths != nil {
		return *lengths
	}
	return nil
}

func numberOf(value []byte) (float64, bool) {
	switch string(value) {
	case "null":
		return math.NaN(), true
	case "false":
		return 0, true
	case "true":
		return 1, true
	}
	number, err := strconv.ParseFloat(string(value), 64)
	return number, err == nil || errors.Is(err, strconv.ErrRange)
}
