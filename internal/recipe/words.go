package recipe

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/gpreg/gpreg/datasets"
)

// Two words are similar if they differ only in case, in spaces or in how a number is spelt. They are the same only
// if that difference can hardly be their meaning, as it is in Aa and AA, in mM and MM, or in 1.1 and 1.10.

var (
	// A comma before three digits may stand for thousands.
	decimalNumber = regexp.MustCompile(`^([-+]?)0*(\d+)(?:(?:\.(\d*?)|,(\d{0,2}?))0*)?$`)
	thousands     = regexp.MustCompile(`,\d{3}$`)
	wholeNumber   = regexp.MustCompile(`^(-?\d+)(?:\.0+|,00?)$`)
	letters       = regexp.MustCompile(`\pL+`)
	usualCase     = regexp.MustCompile(`^(\p{Lu}+|\p{Lu}?\p{Ll}+)$`)

	shortAnswers = []string{"y", "n", "no", "on", "ok", "ja", "si", "sí", "да"}
)

func tidy(word string) string { return norm.NFC.String(strings.Join(strings.Fields(word), " ")) }

func foldCase(word string) string { return strings.ToLower(strings.ToUpper(word)) }

// similarKey is equal for similar words. It works on the digits, since a long code does not fit a float64.
func similarKey(word string) string {
	word = tidy(word)
	if parts := decimalNumber.FindStringSubmatch(word); parts != nil && !thousands.MatchString(word) {
		return strings.TrimSuffix(strings.TrimPrefix(parts[1], "+")+parts[2]+"."+parts[3]+parts[4], ".")
	}
	return foldCase(word)
}

// sameKey is equal for words that are the same.
func sameKey(word string) string {
	return letters.ReplaceAllStringFunc(wholeNumber.ReplaceAllString(tidy(word), "$1"), func(run string) string {
		folded := foldCase(run)
		if usualCase.MatchString(run) && (!isSymbol([]rune(folded)) || slices.Contains(shortAnswers, folded)) {
			return folded
		}
		return run
	})
}

// isSymbol is true of one or two letters, as of an element or a unit, and of letters that all repeat, as in a genotype.
func isSymbol(word []rune) bool {
	return len(word) <= 2 || 2*len(slices.Compact(slices.Clone(word))) <= len(word)
}

// Spellings returns the word of a comparison, and then the commonest others that a recipe takes for it.
func Spellings(r *Recipe, word string) []string {
	all, lower := []string{word}, []rune(strings.ToLower(word))
	if !r.FoldsWords || word == "" {
		return all
	}
	capital := string(unicode.ToUpper(lower[0])) + string(lower[1:])
	for _, other := range []string{string(lower), capital, strings.ToUpper(word)} {
		if sameKey(other) == sameKey(word) && !slices.Contains(all, other) {
			all = append(all, other)
		}
	}
	return all
}

// lexicon finds the known level that a word of new data stands for.
type lexicon struct {
	levels  []string
	exact   map[string]int
	similar map[string][]int
	// Among other words, a number is a code as they are, so 7 is not 007.
	hasWords bool
}

func newLexicon(levels []string) *lexicon {
	l := &lexicon{levels: levels, exact: map[string]int{}, similar: map[string][]int{}}
	for place, level := range slices.Backward(levels) {
		key := similarKey(level)
		l.exact[level], l.similar[key] = place, append(l.similar[key], place)
		l.hasWords = l.hasWords || !decimalNumber.MatchString(key)
	}
	return l
}

// find returns the place of the word itself, or else of the only level that is similar, or the only one that is the same.
// Without any, it returns -1.
func (l *lexicon) find(word string) int {
	if place, isKnown := l.exact[word]; isKnown {
		return place
	}
	places := l.similar[similarKey(word)]
	if len(places) > 1 || l.hasWords && decimalNumber.MatchString(tidy(word)) {
		differs := func(place int) bool { return sameKey(l.levels[place]) != sameKey(word) }
		places = slices.DeleteFunc(slices.Clone(places), differs)
	}
	if len(places) != 1 {
		return -1
	}
	return places[0]
}

// groupBy returns the sets of two or more places that have one key, in the order of their first places.
func groupBy(places []int, key func(place int) string) (sets [][]int) {
	setOf := map[string]int{}
	for _, place := range places {
		key := key(place)
		if _, isKnown := setOf[key]; !isKnown {
			setOf[key], sets = len(sets), append(sets, nil)
		}
		sets[setOf[key]] = append(sets[setOf[key]], place)
	}
	return slices.DeleteFunc(sets, func(set []int) bool { return len(set) < 2 })
}

// mergeLevels gives the words that are the same one spelling, and remembers those that are only similar.
func (f *Field) mergeLevels() {
	into := make([]int, len(f.Levels))
	for place := range into {
		into[place] = place
	}
	similar := groupBy(into, func(place int) string { return similarKey(f.Levels[place]) })
	if len(similar) == 0 {
		return
	}
	spell := func(set []int, joint string) string { return strings.Join(quoted(Pick(f.Levels, set)), joint) }
	byPreference := f.spellingOrder()
	for _, set := range similar {
		for _, same := range groupBy(set, func(place int) string { return sameKey(f.Levels[place]) }) {
			slices.SortStableFunc(same, byPreference)
			for _, place := range same {
				into[place] = same[0]
			}
			f.merged = append(f.merged, spell(same, " = "))
		}
		if set = slices.DeleteFunc(set, func(place int) bool { return into[place] != place }); len(set) > 1 {
			f.similar = append(f.similar, spell(set, " and "))
		}
	}

	var levels []string
	renumbered := make([]float64, len(f.Levels)+1)
	for place, level := range f.Levels {
		if into[place] == place {
			renumbered[place], levels = float64(len(levels)), append(levels, level)
		}
	}
	renumbered[len(f.Levels)] = float64(len(levels)) // This code stands for the words beyond the last level.
	for row, value := range f.Values {
		if place := int(value); value == value {
			if place < len(into) {
				place = into[place]
			}
			f.Values[row] = renumbered[place]
		}
	}
	f.Levels = levels
	if f.Kind == datasets.Text {
		f.Kind = datasets.KindOfWords(len(levels), len(f.Values)-f.Missing)
	}
}

// spellingOrder puts first the case that most of the column's cells have, so that its levels sort as they would in a
// clean file, and then the shorter spelling.
func (f *Field) spellingOrder() func(a, b int) int {
	const lower, mixed, upper = 0, 1, 2
	cases, cells := make([]int, len(f.Levels)), [3]int{}
	for place, level := range f.Levels {
		switch level {
		case strings.ToLower(level):
			cases[place] = lower
		case strings.ToUpper(level):
			cases[place] = upper
		default:
			cases[place] = mixed
		}
	}
	for _, place := range f.Values {
		if place < float64(len(cases)) {
			cells[cases[int(place)]]++
		}
	}
	return func(a, b int) int {
		return cmp.Or(cells[cases[b]]-cells[cases[a]], cases[a]-cases[b], len(f.Levels[a])-len(f.Levels[b]))
	}
}

// warnOfWords says which spellings of a column in use were merged, and which similar ones were not.
func (s *Survey) warnOfWords(f *Field) {
	if f.merged != nil {
		s.warnf("levels_merged", "%.60q has words in several spellings, which are read as one: %s; "+
			"if they differ in meaning, rename them in the file", f.Name, list(f.merged))
	}
	if f.similar != nil {
		s.warnf("similar_levels", "%.60q has words that differ only in case or in a number's spelling, "+
			"which are kept apart: %s; if they mean the same, spell them alike in the file", f.Name, list(f.similar))
	}
}

// warnOfMatches warns of the words of new data that are taken for a level that is similar, but not surely the same.
func warnOfMatches(column *datasets.Column, levels []string) []Warning {
	var pairs []string
	known := newLexicon(levels)
	for _, word := range column.Levels {
		if place := known.find(word); place >= 0 && levels[place] != word && sameKey(levels[place]) != sameKey(word) {
			pairs = append(pairs, fmt.Sprintf("%.40q as %.40q", word, levels[place]))
		}
	}
	if pairs == nil {
		return nil
	}
	return []Warning{{"levels_matched", fmt.Sprintf("%.60q has words that the model knows only in another spelling, "+
		"and reads %s; if they differ in meaning, leave those rows out", column.Name, list(pairs))}}
}
