package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"time"
)

// simulator CALLS [LAST crash|hang] answers points, and adds each to a file. Once that has LAST, it fails.
// If its name ends in noisy, the cost gains 10 and noise of deviation 1, which follows from the count of calls.
func simulator() {
	for points := bufio.NewScanner(os.Stdin); points.Scan(); {
		if calls, _ := os.ReadFile(os.Args[1]); len(os.Args) > 2 && strconv.Itoa(bytes.Count(calls, []byte("\n"))) == os.Args[2] {
			fmt.Fprintln(os.Stderr, "Traceback:\n  out of licences")
			if os.Args[3] == "hang" && os.WriteFile(os.Args[1]+".hung", nil, 0o666) == nil {
				time.Sleep(time.Minute)
			}
			os.Exit(9)
		}
		var p struct{ X, Y float64 }
		calls, err := os.OpenFile(os.Args[1], os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
		must(err)
		must(json.Unmarshal(points.Bytes(), &p))
		fmt.Fprintln(calls, points.Text())
		must(calls.Close())
		cost := (p.X-1)*(p.X-1) + (p.Y-2)*(p.Y-2)
		if made, _ := os.ReadFile(os.Args[1]); strings.HasSuffix(os.Args[1], "noisy") {
			cost += 10 + rand.New(rand.NewPCG(uint64(bytes.Count(made, []byte("\n"))), 1)).NormFloat64()
		}
		fmt.Printf(`{"cost": %v, "load": %v}`+"\n", cost, p.X+p.Y)
	}
}

// dawdler answers as simulator does, slowly, so that a long search needs little of the processor.
func dawdler() {
	for points := bufio.NewScanner(os.Stdin); points.Scan(); {
		var p struct{ X, Y float64 }
		must(json.Unmarshal(points.Bytes(), &p))
		time.Sleep(20 * time.Millisecond)
		fmt.Printf(`{"cost": %v}`+"\n", (p.X-1)*(p.X-1)+(p.Y-2)*(p.Y-2))
	}
}
