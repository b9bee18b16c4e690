package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
)

// standing is where a search is.
type standing struct {
	generations   int
	evaluations   int64
	elapsed, left time.Duration
	share         float64
	best, formula string
	workers       string // of a cluster
}

// progressLine is one line of a terminal, drawn over and over, or else a line of a log each minute.
type progressLine struct {
	streams  *streams
	isWanted bool
	width    int // of the terminal, or 0 for a log
	bar      *progressbar.ProgressBar
	room     int // for the text; a line that wraps cannot be drawn over

	earlier standing // from which the rate is measured
	rate    float64
	logged  time.Time

	drawing sync.Mutex // since workers' notes may come during a report
}

const progressSteps = 1000

// newProgressLine returns a line that shows nothing unless it is wanted.
func newProgressLine(streams *streams, wanted bool) *progressLine {
	p := &progressLine{streams: streams, isWanted: wanted, logged: time.Now()}
	p.resize(streams.noteWidth())
	return p
}

// resize makes a new bar, since one erases as much as it has ever drawn.
func (p *progressLine) resize(width int) {
	const barWidth, decoration, echo = 8, 12, len("^C")
	p.width, p.room = width, max(width-barWidth-decoration-echo, 0)
	p.bar = progressbar.NewOptions(progressSteps,
		progressbar.OptionSetWriter(p.streams.err),
		progressbar.OptionSetVisibility(p.isWanted && p.room > 0),
		progressbar.OptionSetWidth(barWidth),
		progressbar.OptionSetPredictTime(false),
		progressbar.OptionSetElapsedTime(false),
		progressbar.OptionShowDescriptionAtLineEnd(),
	)
}

func (p *progressLine) show(now standing) {
	p.drawing.Lock()
	defer p.drawing.Unlock()
	if span := now.elapsed - p.earlier.elapsed; span > 0 && (p.rate == 0 || span > 2*time.Second) {
		p.rate, p.earlier = float64(now.evaluations-p.earlier.evaluations)/span.Seconds(), now
	}
	clock := now.elapsed.Round(time.Second).String()
	if now.left > 0 {
		clock = now.left.Round(time.Second).String() + " left"
	}
	pace := shortCount(p.rate) + "/s"
	if float64(now.evaluations) < 10*now.elapsed.Seconds() { // So few give no steady rate.
		pace = plural(now.evaluations, "evaluation")
	}
	parts := []string{clock, now.best, pace, now.workers, cmp.Or(now.formula, fmt.Sprint("generation ", now.generations))}
	p.showText(now.share, strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "  "))
}

// showText draws or logs a line. A failure to draw is no reason to end a run, so it is ignored.
func (p *progressLine) showText(share float64, text string) {
	if width := p.streams.noteWidth(); width != p.width && p.isWanted {
		fmt.Fprintln(p.streams.err) // The terminal may have wrapped the old line.
		p.resize(width)
	}
	if p.isWanted && p.width == 0 && time.Since(p.logged) >= time.Minute {
		p.logged = time.Now()
		p.streams.notef("%s", text)
	}
	if len(text) > p.room {
		text = text[:max(p.room-3, 0)] + "..."[:min(p.room, 3)]
	}
	// A full bar is never drawn again, and the share of a limit on stagnation can fall.
	_ = p.bar.Set(min(int(share*progressSteps), progressSteps-1))
	p.bar.Describe(text)
}

func (p *progressLine) clear() { _ = p.bar.Clear() }

// shortCount gives three digits, as in 1.25M.
func shortCount(count float64) string {
	suffixes := []string{"", "k", "M", "G", "T"}
	for ; count >= 999.5 && len(suffixes) > 1; count /= 1000 {
		suffixes = suffixes[1:]
	}
	return fmt.Sprintf("%.3g%s", count, suffixes[0])
}
