package main

import (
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
)

// configVersion is the newest format_version of a configuration. One that states none has version 1.
const configVersion = 1

func registerConfig(cmd *cobra.Command) {
	cmd.Flags().String("config", "", "take flags from this TOML `FILE`, as in time = \"1m\"; those given here win")
	must(cmd.MarkFlagFilename("config", "toml"))
}

// applyConfig sets each flag that the file of --config names, unless the command line has set it.
func applyConfig(cmd *cobra.Command, streams *streams) error {
	config := cmd.Flags().Lookup("config")
	if config == nil || !config.Changed {
		return nil
	}
	path := config.Value.String()
	if path == "" || path == "-" {
		return usagef("--config needs the name of a file")
	}
	values, order, err := readConfig(cmd, streams, path)
	if err != nil {
		return err
	}
	keys, replaced := map[*pflag.Flag]string{}, []string{}
	for _, key := range order {
		flag := cmd.Flags().Lookup(strings.ReplaceAll(key, "_", "-"))
		switch {
		case flag == nil || flag == config || flag.Name == "help":
			return usagef("%s: unknown key %.40q; keys are the flags of gpreg %s, without their --, and in no [section]", path, key, cmd.Name())
		case keys[flag] != "":
			return usagef("%s: %s and %s are the same flag; keep one", path, keys[flag], key)
		}
		if keys[flag] = key; flag.Changed {
			if slices.Contains(repeatable, flag.Name) {
				replaced = append(replaced, flag.Name)
			}
			continue
		}
		if err := setFlag(flag, values[key]); err != nil {
			return usagef("%s: %s: %w", path, key, err)
		}
		flag.Changed = true
		streams.invocation.addConfigured(flag, values[key])
	}
	if quiet, _ := cmd.Flags().GetBool("quiet"); !quiet {
		for _, name := range replaced {
			streams.notef("Note: --%s replaces every %[1]s of %s; to keep those, add it there.", name, path)
		}
	}
	return nil
}

func readConfig(cmd *cobra.Command, streams *streams, path string) (values map[string]any, order []string, err error) {
	const mostBytes = 1 << 20
	file, err := streams.open(cmd.Context(), path)
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), mostBytes))
	if err == nil && len(text) == mostBytes {
		err = errors.New("it is too large to be a configuration")
	} else if err == nil {
		err = toml.Unmarshal(text, &values)
	}
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := syntax.Position()
		return nil, nil, fmt.Errorf(`%s: line %d: %s; write key = value, with text in quotes, as in time = "1m"`, file.name, line, strings.TrimPrefix(err.Error(), "toml: "))
	} else if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", file.name, err)
	}
	if version, ok := values["format_version"]; ok && version != int64(configVersion) {
		return nil, nil, fmt.Errorf("%s has format_version %v, and this gpreg reads up to %d; upgrade gpreg", file.name, version, configVersion)
	}
	return values, slices.DeleteFunc(keysInOrder(text), func(key string) bool { return key == "format_version" }), nil
}

// keysInOrder returns the outermost keys of valid TOML. Their order is that of the objectives.
func keysInOrder(text []byte) (keys []string) {
	var parser unstable.Parser
	for parser.Reset(text); parser.NextExpression(); {
		parts := parser.Expression().Key()
		parts.Next()
		if keys = append(keys, string(parts.Node().Data)); parser.Expression().Kind != unstable.KeyValue {
			break // a section, which no flag takes
		}
	}
	return keys
}

// repeatable flags add to what they hold each time that they are set.
var repeatable = strings.Fields("ops add-ops drop-ops where derive missing minimize maximize var constraint model set guess reference target define units")

func setFlag(flag *pflag.Flag, value any) error {
	items, isList := value.([]any)
	if !isList {
		items = []any{value}
	}
	var texts []string
	for _, item := range items {
		switch item.(type) {
		case string, int64, float64, bool:
			texts = append(texts, fmt.Sprint(item))
		default:
			return errors.New("use text in quotes, a number, true or false")
		}
	}
	if list, ok := flag.Value.(pflag.SliceValue); ok && isList {
		return list.Replace(append([]string{}, texts...))
	}
	if isList && !slices.Contains(repeatable, flag.Name) {
		return errors.New("use one value, not a list")
	}
	for _, text := range texts {
		if err := flag.Value.Set(text); err != nil {
			return err
		}
	}
	return nil
}
