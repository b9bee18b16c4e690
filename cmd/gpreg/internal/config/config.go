// Package config sets a command's flags from the TOML file that --config names.
package config

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/gpreg/gpreg/cmd/gpreg/internal/exit"
	"github.com/gpreg/gpreg/cmd/gpreg/internal/infile"
	"github.com/gpreg/gpreg/cmd/gpreg/internal/repeat"
)

// formatVersion is the newest format_version of a configuration. A file that states none has version 1.
const formatVersion = 1

// repeatable flags add to what they hold each time that they are set.
var repeatable = strings.Fields(`ops add-ops drop-ops scan-ops where derive missing minimize maximize var constraint model set
	let table guess reference target define units`)

// Apply sets each flag that the file of --config names, unless the command line has set it, and adds it to given.
func Apply(cmd *cobra.Command, given *repeat.Command, notef func(string, ...any)) error {
	config := cmd.Flags().Lookup("config")
	if config == nil || !config.Changed {
		return nil
	}
	path := config.Value.String()
	if path == "" || path == "-" {
		return exit.Usagef("--config needs the name of a file")
	}
	file, err := infile.Open(cmd.Context(), nil, path)
	if err != nil {
		return err
	}
	defer file.Close()
	values, order, err := read(file)
	if err != nil {
		return err
	}
	keys, replaced := map[*pflag.Flag]string{}, []string{}
	for _, key := range order {
		flag := cmd.Flags().Lookup(strings.ReplaceAll(key, "_", "-"))
		switch {
		case flag == nil || flag == config || flag.Name == "help":
			return exit.Usagef("%s: unknown key %.40q; keys are the flags of gpreg %s, without their --, and in no [section]",
				path, key, cmd.Name())
		case keys[flag] != "":
			return exit.Usagef("%s: %s and %s are the same flag; keep one", path, keys[flag], key)
		case !flag.Changed:
			if err := setFlag(flag, values[key], given); err != nil {
				return exit.Usagef("%s: %s: %w", path, key, err)
			}
		case slices.Contains(repeatable, flag.Name):
			replaced = append(replaced, flag.Name)
		}
		keys[flag], flag.Changed = key, true
	}
	if quiet, _ := cmd.Flags().GetBool("quiet"); !quiet {
		for _, name := range replaced {
			notef("Note: --%s replaces every %[1]s of %s; to keep those, add it there.", name, path)
		}
	}
	return nil
}

func read(file *infile.File) (values map[string]any, order []string, err error) {
	const mostBytes = 1 << 20
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), mostBytes))
	if err == nil && len(text) == mostBytes {
		err = errors.New("it is too large to be a configuration")
	} else if err == nil {
		err = toml.Unmarshal(text, &values)
	}
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := syntax.Position()
		return nil, nil, fmt.Errorf(`%s: line %d: %s; write key = value, with text in quotes, as in time = "1m"`,
			file.Name, line, strings.TrimPrefix(err.Error(), "toml: "))
	} else if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", file.Name, err)
	}
	if version, ok := values["format_version"]; ok && version != int64(formatVersion) {
		return nil, nil, fmt.Errorf("%s has format_version %v, and this gpreg reads up to %d; upgrade gpreg",
			file.Name, version, formatVersion)
	}
	return values, slices.DeleteFunc(keysInOrder(text), func(key string) bool { return key == "format_version" }), nil
}

// keysInOrder returns the outermost keys of valid TOML. Their order matters, since it is that of the objectives.
func keysInOrder(text []byte) (keys []string) {
	var parser unstable.Parser
	for parser.Reset(text); parser.NextExpression(); {
		parts := parser.Expression().Key()
		parts.Next()
		keys = append(keys, string(parts.Node().Data))
		if parser.Expression().Kind != unstable.KeyValue {
			break // This is a section, which no flag takes.
		}
	}
	return keys
}

func setFlag(flag *pflag.Flag, value any, given *repeat.Command) error {
	items, isList := value.([]any)
	if !isList {
		items = []any{value}
	}
	texts := []string{}
	for _, item := range items {
		switch item.(type) {
		case string, int64, float64, bool:
			texts = append(texts, fmt.Sprint(item))
		default:
			return errors.New("use text in quotes, a number, true or false")
		}
	}
	var err error
	switch list, takesList := flag.Value.(pflag.SliceValue); {
	case isList && takesList:
		err = list.Replace(texts)
	case isList && !slices.Contains(repeatable, flag.Name):
		return errors.New("use one value, not a list")
	default:
		for i := 0; i < len(texts) && err == nil; i++ {
			err = flag.Value.Set(texts[i])
		}
	}
	if isList && len(texts) > 0 && flag.Value.Type() == "stringSlice" { // An item may hold a comma, so it is quoted as CSV.
		var record strings.Builder
		_ = csv.NewWriter(&record).WriteAll([][]string{texts})
		texts = []string{strings.TrimSuffix(record.String(), "\n")}
	}
	for _, text := range texts {
		given.Add(flag, text)
	}
	return err
}
