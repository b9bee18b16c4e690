package main

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/gpreg/gpreg/internal/shell"
)

// invocation is a command as the user gave it. Most flags keep only what they parse, and so cannot be asked.
type invocation struct {
	command   string
	arguments []string
	flags     []givenFlag

	readsArguments bool // they name files, and not a benchmark or a shell
}

type givenFlag struct {
	name, value string
	isSwitch    bool
}

// newInvocation reads a command line that cobra has accepted, and sets nothing.
func newInvocation(cmd *cobra.Command, line []string) invocation {
	v, flags := invocation{command: cmd.CommandPath(), arguments: cmd.Flags().Args()}, pflag.NewFlagSet("", pflag.ContinueOnError)
	v.readsArguments = strings.Contains(cmd.Use, "DATA") || strings.Contains(cmd.Use, "MODEL")
	flags.AddFlagSet(cmd.Flags())
	_ = flags.ParseAll(line, func(flag *pflag.Flag, value string) error { v.add(flag, value); return nil })
	return v
}

func (v *invocation) add(flag *pflag.Flag, value string) {
	v.flags = append(v.flags, givenFlag{flag.Name, value, flag.NoOptDefVal != ""})
}

// addConfigured takes a value that setFlag has accepted.
func (v *invocation) addConfigured(flag *pflag.Flag, value any) {
	items, isList := value.([]any)
	if !isList {
		items = []any{value}
	}
	var texts []string
	for _, item := range items {
		texts = append(texts, fmt.Sprint(item))
	}
	if isList && len(texts) > 0 && flag.Value.Type() == "stringSlice" { // An item may hold a comma.
		var record strings.Builder
		_ = csv.NewWriter(&record).WriteAll([][]string{texts})
		texts = []string{strings.TrimSuffix(record.String(), "\n")}
	}
	for _, text := range texts {
		v.add(flag, text)
	}
}

// unrepeated flags name a file that a repeat would overwrite, or are replaced by what the run came to.
var unrepeated = strings.Fields(`output report history log save-population checkpoint resume checkpoint-every config
	time generations evaluations stagnation runs seed device`)

// repeat spells the command that repeats one run. Inherited are settings that may have come from a checkpoint.
func (v invocation) repeat(inherited map[string]any, seed uint64, generations int, device string) string {
	words := append(v.words(inherited), fmt.Sprintf("--seed %d --generations %d", seed, max(generations, 1)))
	if device != clusterDevice {
		words = append(words, "--device", device)
	}
	return strings.Join(words, " ")
}

// words spells the command without the flags that are not repeated.
func (v invocation) words(inherited map[string]any) []string {
	flags := slices.Clone(v.flags)
	for _, flag := range settingFlags(inherited) {
		if !slices.ContainsFunc(v.flags, func(given givenFlag) bool { return given.name == flag.name }) {
			flags = append(flags, flag)
		}
	}
	flags = slices.DeleteFunc(flags, func(flag givenFlag) bool { return slices.Contains(unrepeated, flag.name) })
	words := []string{v.command}
	for _, path := range v.arguments {
		if path != "-" && strings.HasPrefix(path, "-") {
			path = "./" + path
		}
		words = append(words, shellWord(path))
	}
	for _, flag := range flags {
		switch {
		case !flag.isSwitch:
			words = append(words, "--"+flag.name, shellWord(flag.value))
		case flag.value == "true":
			words = append(words, "--"+flag.name)
		default:
			words = append(words, "--"+flag.name+"="+shellWord(flag.value))
		}
	}
	return words
}

// settingFlags spells saved settings as the flags that they stand for.
func settingFlags(settings map[string]any) (flags []givenFlag) {
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		if items, isRepeated := settings[key].([]string); isRepeated {
			for _, item := range items {
				flags = append(flags, givenFlag{name: key, value: item})
			}
			continue
		}
		encoded, _ := json.Marshal(settings[key]) // which follows pointers
		text, isText := settings[key].(string)
		if !isText {
			text = string(encoded)
		}
		flags = append(flags, givenFlag{strings.ReplaceAll(key, "_", "-"), text, bytes.Equal(encoded, []byte("true"))})
	}
	return flags
}

// shellWord leaves no control character in a word, as none would survive being shown and pasted.
func shellWord(word string) string {
	if shell.Printable(word) == word {
		return shell.Quote(word)
	}
	quoted := []byte("$'")
	for _, b := range []byte(word) {
		if b < ' ' || b > '~' || b == '\'' || b == '\\' {
			quoted = fmt.Appendf(quoted, `\%03o`, b)
		} else {
			quoted = append(quoted, b)
		}
	}
	return string(quoted) + "'"
}
