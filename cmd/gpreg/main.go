// Gpreg finds formulas that fit data, by genetic programming on the CPU or an NVIDIA GPU.
//
// This package holds only flags and streams. Each command is an options struct, a constructor and a run function.
package main

import "os"

func main() {
	os.Exit(execute(interruptContext(), systemStreams(), os.Args[1:]))
}
