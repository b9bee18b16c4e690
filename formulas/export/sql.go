package export

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gpreg/gpreg/internal/grammar"
	"github.com/gpreg/gpreg/internal/shell"
)

// dialect is what differs between databases. In its templates {a} is the value at hand.
type dialect struct {
	syntax
	title      string
	identifier func(name string) string
	literal    func(text string) string

	readNumber, readDays string
	readClock            string // readDays for a column that may hold times of day
	truth                string // makes a number of a condition
	mean                 string // the mean of {a} over the {window} of so many {rows}
	rowOrder             string // the order in which rows were added, if there is one
	fence                string // keeps the planner from copying a stage into the next
}

// query is a chain of stages, each of which adds the columns that need only earlier ones.
type query struct {
	*plan
	*dialect
	printer printer
	names   namer

	stages  [][]string
	stageOf map[string]int // by quoted name
	order   string
}

func writeSQL(p *plan) (string, error) {
	d, ok := map[string]*dialect{"": sqlite, SQLite: sqlite, Postgres: postgres}[p.options.Dialect]
	if !ok {
		return "", fmt.Errorf("unknown --dialect %.40q; choose %s or %s", p.options.Dialect, SQLite, Postgres)
	}
	q := &query{plan: p, dialect: d, stages: [][]string{nil}, stageOf: map[string]int{}}
	// The series for erf has a column of its own, which would hide a variable of that name.
	q.names = namer{isReserved: func(name string) bool { return strings.EqualFold(name, "column1") }, ignoresCase: true}
	p.rename(&q.names)
	q.printer = printer{&d.syntax, func(index int) phrase { return atom(q.ref(p.values[index])) }, q.share}

	var selected []string
	for _, column := range p.options.Keep {
		selected = append(selected, q.put(0, q.names.take("kept"), q.cell(column))+" AS "+q.identifier(column))
	}
	if err := q.chooseOrder(); err != nil {
		return "", err
	}
	for _, v := range p.values {
		if v.isInput() {
			q.put(0, v.name, q.read(v))
		} else {
			q.add(v.name, q.expression(v))
		}
	}
	for _, r := range p.results {
		name := r.Name
		if name != "prediction" {
			name = q.identifier(name)
		}
		selected = append(selected, q.printer.value(r.Tree).text+" AS "+name)
	}
	const mostColumns = 1600 // of PostgreSQL; SQLite has 2,000
	if len(q.stageOf) > mostColumns {
		return "", fmt.Errorf("the query would need more than %d columns; choose a smaller formula with --pick",
			mostColumns)
	}
	about := "-- For " + d.title + ". The prediction is NULL where there is none.\n\n"
	return p.header("--") + about + q.assemble(selected), nil
}

func (q *query) chooseOrder() error {
	switch hasWindow := slices.ContainsFunc(q.values, func(v *value) bool { return v.rows > 0 }); {
	case q.options.OrderBy != "":
		q.order = q.put(0, q.names.take("row_order"), q.cell(q.options.OrderBy))
	case hasWindow && q.rowOrder == "":
		return errors.New("the formula looks at earlier rows, and PostgreSQL keeps them in no order; " +
			"name the column that orders them with --order-by")
	case hasWindow:
		q.order = q.put(0, q.names.take("row_order"), q.rowOrder)
	}
	return nil
}

// cell names the table too, or SQLite would take a column that it lacks for a string.
func (q *query) cell(column string) string {
	if shown := shell.Printable(column); q.dialect == sqlite && shown != column {
		q.notef("SQLite has no escapes for the control characters in a column's name; rename that column to %s", shown)
	}
	return "source." + q.identifier(column)
}

func (q *query) ref(v *value) string { return `"` + v.name + `"` }

func (q *query) put(stage int, name, expression string) string {
	if stage == len(q.stages) {
		q.stages = append(q.stages, nil)
	}
	name = `"` + name + `"`
	q.stages[stage], q.stageOf[name] = append(q.stages[stage], expression+" AS "+name), stage
	return name
}

var quotedName = regexp.MustCompile(`'[^']*'|"\w+"`)

// add puts a column in the first stage that has all it needs.
func (q *query) add(name, expression string) string {
	stage := 0
	for _, used := range quotedName.FindAllString(expression, -1) {
		stage = max(stage, q.stageOf[used])
	}
	return q.put(stage+1, name, expression)
}

// share makes a column of an argument that is repeated, or so deep that SQLite's parser might run out of stack.
func (q *query) share(p phrase, copies int) phrase {
	const deepest = 10
	if p.depth == 0 || copies < 2 && p.depth < deepest {
		return p
	}
	return atom(q.add(q.names.take("t"+strconv.Itoa(len(q.stageOf)+1)), p.text))
}

func (q *query) read(v *value) string {
	cell, template := q.cell(v.column), q.readNumber
	readsClock := func(user *value) bool { return user.source == v && mayBeClock(user) }
	switch {
	case v.kind == words:
		return "CAST(" + cell + " AS text)"
	case v.kind == dates && slices.ContainsFunc(q.values, readsClock):
		template = q.readClock
	case v.kind == dates:
		template = q.readDays
	}
	text := fill(template, "a", cell)
	for _, sentinel := range q.sentinels(v.kind) {
		text = "nullif(" + text + ", " + q.printer.constant(sentinel).text + ")"
	}
	return text
}

func (q *query) expression(v *value) string {
	switch v.kind {
	case indicator:
		word, levels := q.ref(v.source), q.levels(v.source)
		isKnown, isLevel := q.isAmong(word, levels, levels), q.isAmong(word, []string{v.text}, levels)
		return fill(q.truth, "a", "CASE WHEN "+isKnown+" THEN "+isLevel+" END")
	case wordTest:
		word := q.ref(v.source)
		isBlank := word + " = ''"
		if !q.isVerbatim(v.source) {
			isBlank = "upper(" + word + ") IN (" + list(usualBlanks, q.literal) + ")"
			if missing := q.model.Reading.Missing; len(missing) > 0 {
				isBlank += " OR " + word + " IN (" + list(missing, q.literal) + ")"
			}
		}
		return fill(q.truth, "a", "CASE WHEN NOT ("+isBlank+") THEN "+word+" "+symbolOf(v.op)+" "+q.literal(v.text)+" END")
	case elapsed:
		return q.printer.apply("-", atom(q.ref(v.source)), q.printer.constant(v.origin)).text
	}
	a, rows := q.printer.value(v.args[0]), strconv.Itoa(v.rows)
	switch v.op {
	case "":
		return a.text
	case grammar.Lag:
		return "lag(" + a.text + ", " + rows + ") OVER (ORDER BY " + q.order + ")"
	case grammar.Mean:
		window := fmt.Sprintf("(ORDER BY %s ROWS %d PRECEDING)", q.order, v.rows-1)
		return fill(q.mean, "a", q.share(a, 2).text, "window", window, "rows", rows)
	}
	b := q.printer.value(v.args[1])
	if v.isLogical() {
		return fill(q.truth, "a", a.text+" <> 0 "+strings.ToUpper(v.op)+" "+b.text+" <> 0")
	}
	return fill(q.truth, "a", a.text+" "+symbolOf(v.op)+" "+b.text)
}

// symbolOf spells a comparison for SQL and Excel.
func symbolOf(op string) string { return cmp.Or(map[string]string{"==": "=", "!=": "<>"}[op], op) }

// isAmong is the condition that a word is one of some of a category's levels.
func (q *query) isAmong(word string, some, levels []string) string {
	var exact, loose, tests []string
	for _, level := range some {
		if needsCase(levels, level) {
			exact = append(exact, q.literal(level))
		} else {
			loose = append(loose, "lower("+q.literal(level)+")")
		}
	}
	if exact != nil {
		tests = append(tests, word+" IN ("+strings.Join(exact, ", ")+")")
	}
	if loose != nil {
		tests = append(tests, "lower("+word+") IN ("+strings.Join(loose, ", ")+")")
	}
	return strings.Join(tests, " OR ")
}

func (q *query) assemble(selected []string) string {
	table, prefix := cmp.Or(q.options.Table, "data"), "step"
	if strings.HasPrefix(strings.ToLower(table), prefix) {
		prefix = "stage"
	}
	from := strings.Join(each(strings.SplitN(table, ".", 2), q.identifier), ".") + " AS source"
	var stages []string
	for i, columns := range q.stages {
		if i > 0 {
			columns = append([]string{"*"}, columns...)
		} else if columns == nil {
			columns = []string{"1 AS unused"}
		}
		name := prefix + strconv.Itoa(i+1)
		stages = append(stages, name+" AS (\n  SELECT\n    "+strings.Join(columns, ",\n    ")+"\n  FROM "+from+q.fence+"\n)")
		from = name
	}
	text := "WITH " + strings.Join(stages, ", ") + "\nSELECT\n  " + strings.Join(selected, ",\n  ") + "\nFROM " + from
	if q.order != "" {
		text += "\nORDER BY " + from + "." + q.order
	}
	return text + ";\n"
}
