package unpack

import (
	"fmt"
	"io"
)

// refusal is an error that already names its cause and remedy.
type refusal string

func (r refusal) Error() string { return string(r) }

// explain, when deferred, turns a library's error or panic into a message that a user can act on.
func explain(format string, err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("%v", cause)
	}
	if _, isClear := (*err).(refusal); isClear || *err == nil {
		return
	}
	what := "workbook"
	if format == formatParquet {
		what = "Parquet file"
	}
	*err = fmt.Errorf("the %s is damaged or cut short (%v); copy or save it again, or export it as CSV",
		what, unexpected(*err))
}

// unexpected turns io.EOF into an error, for places where the data must go on.
func unexpected(err error) error {
	if err == io.EOF {
		return io.ErrUnexpectedEOF
	}
	return err
}
