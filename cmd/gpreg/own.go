package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gpreg/gpreg/ga/problems"
)

// ownFlags define a problem by expressions, models and a command.
type ownFlags struct {
	problems.Definition // less its models and its command
	command             problems.Command
	declared            []string // as --var gave them
	models              []namedFile
}

type namedFile struct{ name, path string }

var ownGroup = flagGroup{"Your own problem", "constraint tolerance model set guess reference exec jobs exec-timeout log"}

// textFlag is for a flag that may be repeated, and whose value is never empty.
func textFlag(cmd *cobra.Command, name, usage string, take func(text string) error) {
	cmd.Flags().Func(name, usage, func(text string) error {
		if strings.TrimSpace(text) == "" {
			return errors.New("give a value, or leave the flag out")
		}
		return take(text)
	})
	if name != "model" {
		complete(cmd, name)
	}
}

func appending(list *[]string) func(string) error {
	return func(text string) error { *list = append(*list, text); return nil }
}

func (f *ownFlags) register(cmd *cobra.Command) {
	objective := func(maximize bool) func(string) error {
		return func(text string) error {
			f.Objectives = append(f.Objectives, problems.Objective{Expression: text, Maximize: maximize})
			return nil
		}
	}
	textFlag(cmd, "minimize", "find the least of this `EXPRESSION`; with several objectives, find their front", objective(false))
	textFlag(cmd, "maximize", "find the greatest of this `EXPRESSION`", objective(true))
	textFlag(cmd, "var", "choose a `VARIABLE`: x=-5:5, n=1:9:int, k=1e-6:1:log, d=8,10,12, metal=steel,brass, b=binary, or a vector 'x[20]=-5:5'; can be repeated", f.addVariable)
	textFlag(cmd, "constraint", "require a `COMPARISON`, such as 'x + y <= 4'; can be repeated", appending(&f.Constraints))
	positiveFlag(cmd, &f.Tolerance, "tolerance", "let the sides of an equality differ by this `AMOUNT` (default 1e-4)")
	textFlag(cmd, "model", "let expressions use a fitted model, as `NAME=FILE`; its inputs become variables", func(text string) error {
		name, path, _ := strings.Cut(text, "=")
		if f.models = append(f.models, namedFile{strings.TrimSpace(name), path}); path == "" {
			return errors.New("give the model a name, as in yield=model.json")
		}
		return nil
	})
	textFlag(cmd, "set", "fix a model's input or a constant, as `NAME=VALUE`", appending(&f.Set))
	textFlag(cmd, "guess", "start from this `NAME=VALUE`; repeat it for each variable", appending(&f.Guess))
	textFlag(cmd, "exec", "score points with a shell `COMMAND`, which reads and writes one JSON object a line", func(text string) error {
		f.command.Line = text
		return nil
	})
	countFlag(cmd, &f.command.Jobs, "jobs", "run `N` copies of the command at once (default 1)")
	timeFlag(cmd, &f.command.Timeout, "exec-timeout", "give up on a point of a command or a C file after this `TIME`")
	pathFlag(cmd, &f.command.Log, "log", "add each evaluation of the command to `FILE`, as a line of JSON")
}

func (f *ownFlags) addVariable(text string) error {
	variable, err := problems.ParseVariable(text)
	f.Variables, f.declared = append(f.Variables, variable), append(f.declared, text)
	return err
}

// firstFlag returns one that is set, of those that define a problem, or "".
func (f *ownFlags) firstFlag() string {
	for _, flag := range []struct {
		name  string
		isSet bool
	}{
		{"exec", f.command.Line != ""}, {"minimize or --maximize", f.Objectives != nil}, {"var", f.Variables != nil}, {"model", f.models != nil},
		{"constraint", f.Constraints != nil}, {"tolerance", f.Tolerance != 0}, {"set", f.Set != nil}, {"guess", f.Guess != nil},
	} {
		if flag.isSet {
			return flag.name
		}
	}
	return ""
}

func (f *ownFlags) checkCommand(isCFile bool) error {
	switch c := f.command; {
	case c.Line != "":
	case c.Jobs != 0:
		return errors.New("--jobs counts the copies of --exec; for any other problem, use --threads")
	case c.Log != "":
		return errors.New("--log records the evaluations of --exec; for any other problem, use --history")
	case c.Timeout != 0 && !isCFile:
		return errors.New("--exec-timeout would have no effect; leave it out, or use --exec or a C file")
	}
	return nil
}

func (f *ownFlags) load(ctx context.Context, streams *streams, notes io.Writer) (*problems.Instance, error) {
	definition := f.Definition
	for _, file := range f.models {
		saved, _, err := loadModel(ctx, streams, file.path, "", 0)
		if err != nil {
			return nil, err
		}
		definition.Models = append(definition.Models, problems.Model{Name: file.name, Model: saved})
	}
	if f.command.Line != "" {
		f.command.Stderr, definition.Command = notes, &f.command
	}
	instance, err := problems.Define(definition)
	if err != nil {
		return nil, usageError{err}
	}
	return instance, nil
}

// addSettings records the flags, as lists where they repeat.
func (f *ownFlags) addSettings(s savedSettings) {
	lists := map[string][]string{"var": f.declared, "constraint": f.Constraints, "set": f.Set, "guess": f.Guess}
	for _, o := range f.Objectives {
		lists[goalOf(o.Maximize)] = append(lists[goalOf(o.Maximize)], o.Expression)
	}
	for _, file := range f.models {
		lists["model"] = append(lists["model"], file.name+"="+file.path)
	}
	for name, list := range lists {
		s[name] = list
	}
	s["tolerance"], s["exec"], s["jobs"], s["exec_timeout"] = f.Tolerance, f.command.Line, f.command.Jobs, f.command.Timeout.Seconds()
}

func goalOf(maximize bool) string {
	if maximize {
		return "maximize"
	}
	return "minimize"
}

func isCFile(name string) bool { return strings.EqualFold(filepath.Ext(name), ".c") }

func (f *problemFlags) compile(ctx context.Context, streams *streams, notes io.Writer) (*problems.Instance, error) {
	file := problems.CFile{Name: f.name, Size: f.options.Size, Timeout: f.own.command.Timeout, Stderr: notes}
	text, _, err := streams.readAll(ctx, f.name)
	if file.Text = string(text); err == nil && f.input != "" {
		file.Input, file.InputName, err = streams.readAll(ctx, f.input)
	}
	if err != nil {
		return nil, err
	}
	instance, err := problems.Compile(ctx, file)
	if err != nil {
		return nil, quotingError{err}
	}
	return instance, nil
}

func (s *streams) readAll(ctx context.Context, path string) (content []byte, name string, err error) {
	file, err := s.open(ctx, path)
	if err != nil {
		return nil, "", err
	}
	defer file.Close()
	if content, err = io.ReadAll(file); err != nil {
		return nil, "", fmt.Errorf("%s: %w", file.name, withoutPath(err))
	}
	return content, file.name, nil
}
