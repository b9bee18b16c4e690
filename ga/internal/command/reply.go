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

const mostReplyBytes = 16 << 20

var errLong = errors.New("the reply is too long")

// readReply returns the next line that is not blank. An open object goes on over more lines, as jq prints it.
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
		case next == '\n' && (depth <= 0 || isQuoted || trim(text)[0] != '{'):
			return text, nil
		case isEscaped:
			isEscaped = false
		case isQuoted:
			isQuoted, isEscaped = next != '"', next == '\\'
		case next == '"':
			isQuoted = true
		case next == '{':
			depth++
		case next == '}':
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
		Cause:  fmt.Sprintf("the program printed %.80q, which is not a JSON object or a number", trim(text)),
		Remedy: `print only a reply such as {"cost": 1.5} for each point, and any messages to standard error`,
	}
}

// readFields returns the named fields of a reply, or nil if any is not finite.
func readFields(reply []byte, names []string) ([]float64, *process.Failure) {
	var object map[string]json.RawMessage
	if _, isNumber := numberOf(reply); isNumber && slices.Equal(names, []string{PlainField}) {
		object = map[string]json.RawMessage{names[0]: reply}
	} else if string(reply) == "null" {
		return nil, nil
	} else if isNumber && len(names) > 0 {
		return nil, &process.Failure{
			Cause: fmt.Sprintf("the reply is the number %.40s, but the fields %q are needed", reply, names),
			Remedy: "print a JSON object that has them, and any messages to standard error; " +
				"a number alone is the field " + PlainField,
		}
	} else if !isNumber && json.Unmarshal(reply, &object) != nil {
		return nil, nonsense(reply)
	}
	fields := make([]float64, len(names))
	for i, name := range names {
		value, ok := object[name]
		if !ok {
			return nil, &process.Failure{
				Cause:  fmt.Sprintf("the reply has no field %q, only %.40q", name, slices.Sorted(maps.Keys(object))),
				Remedy: "check the spelling, or declare it with --var",
			}
		}
		if fields[i], ok = numberOf(value); !ok {
			return nil, &process.Failure{Cause: fmt.Sprintf("the reply's field %q is %.40s",
				name, process.Plain(string(value))),
				Remedy: "make it a number, true or false"}
		}
	}
	if !genetic.IsFinite(fields) {
		return nil, nil
	}
	return fields, nil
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
