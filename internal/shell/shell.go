// Package shell spells the words of commands that gpreg suggests.
package shell

import (
	"regexp"
	"strings"
)

var plainWord = regexp.MustCompile(`^[\w%+,./:@-][\w%+,./:=@-]*$`)

// Quote returns a word that a POSIX shell passes on unchanged.
func Quote(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
