// Gpreg finds formulas that fit data, by genetic programming on the CPU or an NVIDIA GPU.
package main

import "os"

func main() {
	os.Exit(execute(interruptContext(), systemStreams(), os.Args[1:]))
}
