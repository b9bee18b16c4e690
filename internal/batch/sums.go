package batch

import "math"

// TargetSums are the sums of w, w*y and w*y*y over some rows.
type TargetSums struct{ Weight, Sum, Squares float64 }

// Add extends the sums over more rows.
func (s *TargetSums) Add(more TargetSums) {
	s.Weight += more.Weight
	s.Sum += more.Sum
	s.Squares += more.Squares
}

// SpanTiles is the number of tiles in a span. Tiles are summed in order within
// each span and then the spans in order, however the work was shared out.
const SpanTiles = 32

// Targets has the sums over a sample's target.
type Targets struct {
	Tiles, Spans []TargetSums
	Total        TargetSums
}

// Append adds the next tile.
func (t *Targets) Append(tile TargetSums) {
	if len(t.Tiles)%SpanTiles == 0 {
		t.Spans = append(t.Spans, TargetSums{})
	}
	t.Tiles = append(t.Tiles, tile)
	t.Spans[len(t.Spans)-1].Add(tile)
	t.Total.Add(tile)
}

// Score fills scores from sums, which has a row of programs for each span.
func (t *Targets) Score(sums []Sums, scaling Scaling, scores []Score) {
	for program := range scores {
		total := sums[program]
		for span := 1; span < len(t.Spans); span++ {
			total.Add(sums[span*len(scores)+program], t.Spans[span])
		}
		scores[program] = total.score(t.Total, scaling)
	}
}

// Sums are what a device adds up for one program f over some rows. Scaled, with
// d = f - Shift, they are the sums of w*d, w*d*d and w*d*y; the shift is f's
// first value, and keeps a large mean from drowning the variance. Unscaled,
// Squares is the sum of w*(f-y)^2 and the rest are zero.
type Sums struct{ Shift, Sum, Squares, Cross float64 }

// Add extends the sums over more rows, whose target has the given sums.
func (s *Sums) Add(more Sums, target TargetSums) {
	gap := more.Shift - s.Shift
	s.Sum += more.Sum + gap*target.Weight
	s.Squares += more.Squares + gap*(2*more.Sum+gap*target.Weight)
	s.Cross += more.Cross + gap*target.Sum
}

// flatVariance is the variance, relative to the squared mean, below which a
// program is a constant with rounding errors. A slope would magnify those.
const flatVariance = 1e-10

func (s Sums) score(target TargetSums, scaling Scaling) Score {
	if total := s.Sum + s.Squares + s.Cross; math.IsNaN(total) || math.IsInf(total, 0) {
		return Score{Loss: math.Inf(1)}
	}
	if scaling == Unscaled {
		return Score{Loss: s.Squares / target.Weight, Slope: 1}
	}
	gap, targetMean := s.Sum/target.Weight, target.Sum/target.Weight
	mean, variance := s.Shift+gap, s.Squares/target.Weight-gap*gap
	covariance := s.Cross/target.Weight - gap*targetMean
	slope := 0.0
	if variance > flatVariance*mean*mean {
		slope = covariance / variance
	}
	loss := target.Squares/target.Weight - targetMean*targetMean - slope*covariance
	return Score{Loss: max(loss, 0), Offset: targetMean - slope*mean, Slope: slope}
}
