package suggest

import (
	"errors"
	"strings"
)

// WithoutFlags replaces the remedy at the end of a message if it names a flag, for a command that lacks those of fit.
func WithoutFlags(message, remedy string) string {
	if at := strings.LastIndex(message, "; "); at >= 0 && strings.Contains(message[at:], " --") {
		return message[:at] + "; " + remedy
	}
	return message
}

// PlainTable is WithoutFlags for an error in reading a table.
func PlainTable(err error) error {
	const remedy = "correct the file, or save it as UTF-8 CSV with decimal points and no marks for thousands"
	if message := WithoutFlags(err.Error(), remedy); message != err.Error() {
		return errors.New(message)
	}
	return err
}
