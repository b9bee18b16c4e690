// Package exit marks the errors that change gpreg's exit code, or the way in which an error is printed.
package exit

import (
	"errors"

	"github.com/gpreg/gpreg/internal/recipe"
)

// ErrInfeasible follows a result that was printed, but breaks a constraint.
var ErrInfeasible = errors.New("no feasible solution was found")

// Usagef is fmt.Errorf for a mistake in the command line, as opposed to one in a file. The library reports its own
// mistaken options with the same type.
func Usagef(format string, arguments ...any) error { return recipe.Usagef(format, arguments...) }

// Usage marks an error as a mistake in the command line.
func Usage(err error) error { return Usagef("%w", err) }

// QuotingError quotes another program, such as a compiler, so its line breaks are kept when it is printed.
type QuotingError struct{ error }

func (e QuotingError) Unwrap() error { return e.error }

// Quoting marks an error whose line breaks are kept.
func Quoting(err error) error { return QuotingError{err} }
