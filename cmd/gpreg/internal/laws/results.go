package laws

import (
	"context"
	"fmt"
	"time"

	"github.com/olekukonko/tablewriter/tw"

	"github.com/gpreg/gpreg/cmd/gpreg/internal/display"
	"github.com/gpreg/gpreg/cmd/gpreg/internal/speed"
	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/gp/bench"
	"github.com/gpreg/gpreg/internal/run"
	"github.com/gpreg/gpreg/internal/shell"
	"github.com/gpreg/gpreg/internal/spell"
)

// Results are the outcomes of a table of laws, as they are printed.
type Results struct {
	Moves   []bench.MoveCount `json:"moves"`
	Records []Record          `json:"results"`
	Total   struct {
		Laws    int          `json:"laws"`
		Found   int          `json:"found"`
		Seconds spell.Number `json:"seconds"`
	} `json:"total"`
	Version string `json:"version"`
}

// Record is the outcome of one law.
type Record struct {
	Law         string       `json:"law" csv:"law"`
	Found       bool         `json:"found" csv:"found"`
	Seconds     spell.Number `json:"seconds" csv:"seconds"`
	Error       spell.Number `json:"error" csv:"error"`
	Size        int          `json:"size" csv:"size"`
	LawSize     int          `json:"law_size" csv:"law_size"`
	Device      string       `json:"device" csv:"device"`
	Math        string       `json:"math" csv:"math"`
	Threads     int          `json:"threads" csv:"threads"`
	Formula     string       `json:"formula" csv:"formula"`
	Generations int          `json:"generations" csv:"generations"`
	Rounded     string       `json:"-" csv:"-"`
}

// RunAll tries each law in turn. With an error, it returns the results so far.
func (t Trial) RunAll(ctx context.Context, all []Law, show func(share float64, text string)) (r Results, err error) {
	seconds := func(d time.Duration) spell.Number { return spell.Number(d.Milliseconds()) / 1000 }
	var spent time.Duration
	for i, law := range all {
		text := fmt.Sprintf("found %d of %d, and trying %s", r.Total.Found, i, shell.Printable(law.Name))
		show(float64(i)/float64(len(all)), text)
		o, err := t.Run(ctx, law)
		if err != nil {
			return r, fmt.Errorf("law %.60q: %w", law.Name, err)
		}
		r.Records = append(r.Records, Record{
			law.Name, o.IsFound, seconds(o.Time), spell.Number(o.Error), o.Formula.Size(), law.Formula.Size(),
			o.Device, o.Math, run.Threads(t.Settings.Threads),
			formulas.Format(o.Formula, law.Names()), o.Generations, formulas.FormatRounded(o.Formula, law.Names(), 4),
		})
		spent += o.Time
		r.Total.Laws, r.Total.Seconds = len(r.Records), seconds(spent)
		if o.IsFound {
			r.Total.Found++
		}
	}
	return r, nil
}

// Table shows at least one law, and below the laws the moves.
func (r Results) Table(width int) display.Table {
	const left, right = tw.AlignLeft, tw.AlignRight
	count, device := spell.Plural(r.Total.Laws, "law"), r.Records[0].Device
	t := display.Table{
		Header: []string{"law", "found", "seconds", "error", "formula"},
		Align:  tw.Alignment{left, left, right, right, left},
		Footer: fmt.Sprintf("Found %d of %s in %.1f s on %s.", r.Total.Found, count, float64(r.Total.Seconds), device),
		WrapAt: width,
		Below:  &display.Table{Header: []string{"move", "tries", "wins"}, Align: tw.Alignment{left, right, right}},
	}
	for _, law := range r.Records {
		t.Rows = append(t.Rows, []string{shell.Printable(law.Law), map[bool]string{true: "yes", false: "no"}[law.Found],
			speed.Cell("%.2f", law.Seconds), speed.Cell("%.1e", law.Error), shell.Printable(law.Rounded)})
	}
	for _, m := range r.Moves {
		t.Below.Rows = append(t.Below.Rows, []string{m.Move, fmt.Sprint(m.Tries), fmt.Sprint(m.Wins)})
	}
	return t
}
