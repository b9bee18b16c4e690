package main

import (
	"fmt"

	"github.com/schollz/progressbar/v3"
)

// progressLine is one line of a terminal, drawn over and over.
type progressLine struct {
	bar  *progressbar.ProgressBar
	room int // for the text; a line that wraps cannot be drawn over
}

const progressSteps = 1000

// newProgressLine returns a line that shows nothing unless it is wanted and standard error is a terminal.
func newProgressLine(streams *streams, wanted bool) *progressLine {
	const barWidth, decoration = 12, 12
	room := streams.errWidth - barWidth - decoration
	return &progressLine{room: max(room, 0), bar: progressbar.NewOptions(progressSteps,
		progressbar.OptionSetWriter(streams.err),
		progressbar.OptionSetVisibility(wanted && room > 0),
		progressbar.OptionSetWidth(barWidth),
		progressbar.OptionSetPredictTime(false),
		progressbar.OptionSetElapsedTime(false),
		progressbar.OptionShowDescriptionAtLineEnd(),
	)}
}

// show draws the line. A failure to draw is no reason to end a run, so it is ignored.
func (p *progressLine) show(share float64, text string) {
	// A full bar is never drawn again, and the share of a limit on stagnation can fall.
	_ = p.bar.Set(min(int(share*progressSteps), progressSteps-1))
	p.bar.Describe(fmt.Sprintf("%.*s", p.room, text))
}

func (p *progressLine) clear() { _ = p.bar.Clear() }
