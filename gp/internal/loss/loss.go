// Package loss measures predictions, and turns any loss into weighted least squares near
// given predictions, which is all that a device needs to know. That is iteratively reweighted least squares (IRLS).
package loss

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/internal/suggest"
	"github.com/gpreg/gpreg/tree"
)

// Kind is a built-in loss, or Own.
type Kind int

// The kinds, in the order of Names.
const (
	Squared Kind = iota
	Absolute
	Huber
	Relative
	Log
	Quantile
	Poisson
	Logistic // of log-odds, for a target of 0 and 1
	Own
)

// Names lists the built-in losses.
func Names() []string {
	return []string{"squared", "absolute", "huber", "relative", "log", "quantile", "poisson", "logistic"}
}

// Loss is the cost of one prediction. The zero value is squared error.
type Loss struct {
	Kind Kind
	// Parameter is the quantile, or Huber's delta. A delta of 0 follows the size of the residuals.
	Parameter float64

	expression tree.Tree
}

var ownNames = []string{"target", "prediction"}

// Parse reads a name, huber:DELTA, quantile:SHARE, or an expression of target and prediction.
func Parse(text string) (Loss, error) {
	name, number, hasNumber := strings.Cut(strings.TrimSpace(text), ":")
	l := Loss{Kind: Kind(slices.Index(Names(), name))}
	l.Parameter, _ = strconv.ParseFloat(strings.TrimSpace(number), 64)
	switch {
	case text == "":
		return Loss{}, nil
	case l.Kind < 0:
		return parseOwn(text)
	case l.Kind == Quantile && !hasNumber:
		l.Parameter = 0.5
	case l.Kind == Quantile && !(l.Parameter > 0 && l.Parameter < 1):
		return l, errors.New("give a share between 0 and 1, as in quantile:0.9")
	case l.Kind == Huber && hasNumber && !(l.Parameter > 0 && l.Parameter < math.Inf(1)):
		return l, errors.New("give the error above 0 at which the loss turns straight, as in huber:0.5, or leave it out")
	case hasNumber && l.Kind != Quantile && l.Kind != Huber:
		return l, fmt.Errorf("%s takes no number; leave it out", name)
	}
	return l, nil
}

func parseOwn(text string) (Loss, error) {
	expression, err := formulas.Parse(text, ownNames)
	switch {
	case err != nil && !strings.ContainsAny(text, "+-*/^()"):
		return Loss{}, fmt.Errorf("unknown loss; %s, or write one such as 'abs(target - prediction)^1.5'",
			strings.TrimSuffix(suggest.Name(text, Names()), "?"))
	case err != nil:
		return Loss{}, err
	case expression.Uses(0) == 0 || expression.Uses(1) == 0:
		return Loss{}, errors.New("use both target and prediction, as in 'abs(target - prediction)^1.5'")
	}
	return Loss{Kind: Own, expression: expression}, nil
}

// String spells the loss as Parse reads it.
func (l Loss) String() string {
	switch {
	case l.Kind == Own:
		return formulas.Format(l.expression, ownNames)
	case l.Parameter != 0:
		return Names()[l.Kind] + ":" + strconv.FormatFloat(l.Parameter, 'g', -1, 64)
	}
	return Names()[l.Kind]
}

// IsQuadratic reports whether the loss is least squares with weights that never change.
func (l Loss) IsQuadratic() bool { return l.Kind == Squared || l.Kind == Relative }

// IsRoughlyQuadratic is false where weighted least squares may rank formulas quite unlike the loss. For example,
// a steeper formula can be a better classifier.
func (l Loss) IsRoughlyQuadratic() bool { return l.Kind != Logistic && l.Kind != Own }

// IsRobust reports whether the loss is meant for data with outliers.
func (l Loss) IsRobust() bool { return l.Kind == Absolute || l.Kind == Huber }

// TakesSigmas reports whether the loss depends on the residual alone, which an error bar can then divide.
func (l Loss) TakesSigmas() bool { return l.Kind == Squared || l.IsRobust() || l.Kind == Quantile }

// refusal says why the loss cannot serve a target, or is empty.
func (l Loss) refusal(y float64) string {
	switch {
	case l.Kind == Relative && y == 0:
		return "divides by the target"
	case l.Kind == Log && y <= 0:
		return "needs targets above 0"
	case l.Kind == Poisson && y < 0:
		return "is for counts, which are not negative"
	case l.Kind == Logistic && y != 0 && y != 1:
		return "needs targets of 0 and 1"
	}
	return ""
}

// of returns a built-in loss for a target y, a prediction f and their scaled residual r, with its slope by r.
func (l Loss) of(y, f, r float64) (value, slope float64) {
	switch size := math.Abs(r); l.Kind {
	case Absolute:
		return size, math.Copysign(1, r)
	case Huber:
		inside := min(size, l.Parameter)
		return inside * (size - inside/2), math.Copysign(inside, r)
	case Quantile:
		if slope = l.Parameter; r < 0 {
			slope--
		}
		return slope * r, slope
	case Log:
		gap := math.Log(y / f)
		return gap * gap, 2 * gap / f
	case Poisson:
		if f <= 0 {
			return math.NaN(), 0
		} else if y == 0 {
			return 2 * f, -2
		}
		return max(2*(y*math.Log(y/f)-r), 0), 2 * r / f
	case Logistic:
		odds := math.Exp(-math.Abs(f)) // against the likelier class
		if slope = y - 1/(1+odds); f < 0 {
			slope = y - odds/(1+odds)
		}
		return max(f, 0) - y*f + math.Log1p(odds), slope
	}
	return r * r, 2 * r
}

func Probability(logOdds float64) float64 { return 1 / (1 + math.Exp(-logOdds)) }
