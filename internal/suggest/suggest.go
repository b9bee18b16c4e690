// Package suggest finds the name that a user may have meant, and a remedy that they can follow.
package suggest

import (
	"slices"
	"strings"
)

// Name returns the remedy for an unknown name: the nearest known one, or a
// list of them when none is near.
func Name(name string, known []string) string {
	nearest, least := "", (len(name)+1)/3+1
	for _, candidate := range known {
		if distance := editDistance(strings.ToLower(name), strings.ToLower(candidate)); distance < least {
			nearest, least = candidate, distance
		}
	}
	const mostListed = 20
	switch {
	case nearest != "":
		return "did you mean " + nearest + "?"
	case len(known) > mostListed:
		return "choose from " + strings.Join(known[:mostListed], ", ") + ", ..."
	}
	return "choose from " + strings.Join(known, ", ")
}

// IsSlip reports whether name is meant for other, apart from its case and one wrong letter or letters out of order.
func IsSlip(name, other string) bool {
	name, other = strings.ToLower(name), strings.ToLower(other)
	letters := func(word string) []byte { return slices.Sorted(slices.Values([]byte(word))) }
	distance := editDistance(name, other)
	return distance <= 1 || distance == 2 && slices.Equal(letters(name), letters(other))
}

// editDistance is Levenshtein's, in bytes.
func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
