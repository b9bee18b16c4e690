package problems

import (
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/gpreg/gpreg/ga/internal/cfile"
	"github.com/gpreg/gpreg/internal/genetic"
	"github.com/gpreg/gpreg/internal/run"
)

// CFile is a problem written in C, as Starter shows. It runs with the rights of this process.
type CFile struct {
	Name, Text string // Name is for messages, and its folder is searched for headers
	Size       int    // if set, replaces the genome's size

	// Input is data that the file can read, which errors call InputName.
	Input     []byte
	InputName string

	Timeout time.Duration // for one genome on the CPU; 0 follows the pace of the others
	Stderr  io.Writer     // if set, is given the file's stray output, and notes on genomes that crash it
}

// Starter returns a working C file, with comments that show all that one can hold.
func Starter() string { return cfile.Starter }

// Compile makes the problem of a C file, with the compiler that CC names, or else cc.
// What it compiles is kept in the user's cache.
func Compile(ctx context.Context, file CFile) (*Instance, error) {
	program, err := cfile.Load(ctx, cfile.File(file))
	if err != nil {
		return nil, err
	}
	handle := genetic.NewHandle(run.Double, func(math run.Math) (*genetic.Problem, error) {
		low, high := slices.Clone(program.Low), slices.Clone(program.High)
		for i := 0; i < len(low) && math != run.Double; i++ {
			low[i], high[i] = inward[float32](low[i], high[i])
			if low[i] > high[i] {
				return nil, fmt.Errorf("the bounds that %s gives x[%d] hold no float32; widen them, or use --math double",
					file.Name, i)
			}
		}
		return program.Problem(math, low, high)
	})
	instance := &Instance{
		Problem: genetic.WithHash(handle, program.Hash),
		Options: Options{Size: program.Length, InputName: file.InputName},
		Size:    program.Length,
	}
	for i := range program.Objectives {
		objective := Objective{Expression: fmt.Sprintf("f[%d]", i), Maximize: program.Maximize}
		instance.Objectives = append(instance.Objectives, objective)
	}
	if program.Objectives == 1 {
		instance.Objectives[0].Expression = "fitness"
	}
	for i := range program.Constraints {
		instance.Constraints = append(instance.Constraints, fmt.Sprintf("g[%d] <= 0", i))
	}
	return instance, nil
}
