package front

import (
	"cmp"
	"math"
	"slices"

	"github.com/gpreg/gpreg/gp/internal/loss"
)

// empiricalRows is the least on which a gradual front can be told from chance.
const empiricalRows = 200

// reconsider returns the formula to report where the data follows no short law.
//
// The prices that keep noise out of a law are too high for a front that falls
// gradually, where many small effects are real and prediction is the aim. There the
// choice is made at lean prices. It then gives up whatever nodes add nothing that
// matters in practice, since long tables vouch for any number, and with them any pole.
func (j *judge) reconsider(all []Formula, winner Formula) Formula {
	const (
		leastSize  = 10
		longSize   = 48   // A shorter formula may be a law, however tight the size limit.
		nodeR2     = 5e-5 // what a node must add to R2
		mostGrowth = 9    // of the squared error, as such nodes are given up
	)
	size := winner.Tree.Size()
	if j.Rows() < empiricalRows || j.Noise > 0 || j.Truth.Kind == loss.Logistic || size < leastSize || winner.Share < 1e-5 {
		return winner
	}
	sound := slices.DeleteFunc(slices.Clone(all), func(f Formula) bool { return f.wild })
	if size < max(longSize, j.MaxSize*3/5) && (winner.wild || j.isKnee(sound, winner)) {
		return winner
	}
	if !winner.wild {
		winner = j.leanest(sound)
	}
	bar := mostGrowth * winner.Share
	price := func(f Formula) float64 { return f.Share + nodeR2*float64(f.Tree.Size()+f.measures.Extra) }
	for _, f := range sound {
		if f.Tree.Size() < winner.Tree.Size() && f.Share <= bar && price(f) < price(winner) {
			winner = f
		}
	}
	return winner
}

// isKnee is true where a law would stand: a few nodes less fit far worse, and more fit no better.
func (j *judge) isKnee(sound []Formula, winner Formula) bool {
	const (
		kneeNodes, kneeNats = 4, 20
		// A closer fit has earned trust, though some term can always be found that fits its noise.
		looseFit, onwardNats = 0.1, 3
	)
	isNearlyAsGood := func(f Formula) bool {
		return f.Tree.Size() <= winner.Tree.Size()-kneeNodes && f.Length < winner.Length+kneeNats
	}
	if winner.Share > lawLoss && slices.ContainsFunc(sound, isNearlyAsGood) {
		return false
	}
	return winner.Share <= looseFit || j.leanLength(j.leanest(sound)) >= j.leanLength(winner)-onwardNats
}

func (j *judge) leanest(all []Formula) Formula {
	return slices.MinFunc(all, func(a, b Formula) int { return cmp.Compare(j.leanLength(a), j.leanLength(b)) })
}

func (j *judge) leanLength(f Formula) float64 {
	m := f.measures
	return j.SpareRows(m)/2*math.Log(f.Share) + 1.2*float64(m.Size+m.Surcharge+m.Extra) + 1.5*float64(m.Freedom+m.Rounded+j.Repeats(m))
}
