package unpack

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

// valueWriter spells a cell that is not null, and gives its value.
type valueWriter func(dst []byte, v parquet.Value) ([]byte, Value)

// maxScale is far beyond any real decimal, and keeps a damaged one from asking for gigabytes of zeros.
const maxScale = 1000

func logicalType(t parquet.Type) format.LogicalTypeValue {
	if logical := t.LogicalType(); logical != nil {
		return logical.Value
	}
	return nil
}

func is[T any](value any) bool {
	_, ok := value.(T)
	return ok
}

// writerFor returns nil for a type that has no text.
func writerFor(t parquet.Type) valueWriter {
	switch logical := logicalType(t).(type) {
	case *format.StringType, *format.EnumType, *format.JsonType:
		return appendString
	case *format.Float16Type:
		return appendFloat16
	case *format.DecimalType:
		if logical.Scale < 0 || logical.Scale > maxScale {
			return nil
		}
		return func(dst []byte, v parquet.Value) ([]byte, Value) {
			text := appendDecimal(dst, unscaled(v), int(logical.Scale))
			return text, decimalValue(text[len(dst):])
		}
	case *format.DateType:
		return timeWriter(daySeconds*time.Second, dateLayout)
	case *format.TimeType:
		return timeWriter(logical.Unit.Value.Duration(), clockLayout)
	case *format.TimestampType:
		return timeWriter(logical.Unit.Value.Duration(), dateTimeLayout)
	case *format.IntType:
		if !logical.IsSigned {
			return appendUnsigned
		}
	}
	switch t.Kind() {
	case parquet.Boolean:
		return func(dst []byte, v parquet.Value) ([]byte, Value) {
			return append(dst, booleanText(v.Boolean())...), Value{}
		}
	case parquet.Int32, parquet.Int64:
		return func(dst []byte, v parquet.Value) ([]byte, Value) {
			return strconv.AppendInt(dst, signed(v), 10), Value{Number, float64(signed(v))}
		}
	case parquet.Int96:
		return appendInt96
	case parquet.Float:
		return func(dst []byte, v parquet.Value) ([]byte, Value) { return appendFloat(dst, float64(v.Float()), 32) }
	case parquet.Double:
		return func(dst []byte, v parquet.Value) ([]byte, Value) { return appendFloat(dst, v.Double(), 64) }
	}
	return nil
}

func signed(v parquet.Value) int64 {
	if v.Kind() == parquet.Int32 {
		return int64(v.Int32())
	}
	return v.Int64()
}

func appendUnsigned(dst []byte, v parquet.Value) ([]byte, Value) {
	n := v.Uint64()
	if v.Kind() == parquet.Int32 {
		n = uint64(v.Uint32())
	}
	return strconv.AppendUint(dst, n, 10), Value{Number, float64(n)}
}

func appendString(dst []byte, v parquet.Value) ([]byte, Value) {
	text := v.ByteArray()
	if !utf8.Valid(text) {
		text = bytes.ToValidUTF8(text, []byte("\uFFFD"))
	}
	return append(dst, text...), Value{}
}

func appendFloat16(dst []byte, v parquet.Value) ([]byte, Value) {
	bits := binary.LittleEndian.Uint16(v.ByteArray())
	exponent, fraction := int(bits>>10&31), float64(bits&1023)
	x := math.Ldexp(1024+fraction, exponent-25)
	switch {
	case exponent == 0:
		x = math.Ldexp(fraction, -24)
	case exponent == 31 && fraction == 0:
		x = math.Inf(1)
	case exponent == 31:
		x = math.NaN()
	}
	if bits>>15 != 0 {
		x = -x
	}
	return appendFloat(dst, x, 32)
}

// unscaled returns a decimal's digits. Bytes are in two's complement, with the high one first.
func unscaled(v parquet.Value) *big.Int {
	if v.Kind() == parquet.Int32 || v.Kind() == parquet.Int64 {
		return big.NewInt(signed(v))
	}
	raw := v.ByteArray()
	n := new(big.Int).SetBytes(raw)
	if len(raw) > 0 && raw[0] >= 0x80 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(raw))))
	}
	return n
}

func appendDecimal(dst []byte, n *big.Int, scale int) []byte {
	digits, isNegative := strings.CutPrefix(n.String(), "-")
	if isNegative {
		dst = append(dst, '-')
	}
	digits = strings.Repeat("0", max(scale+1-len(digits), 0)) + digits
	point := len(digits) - scale
	dst = append(dst, digits[:point]...)
	if scale > 0 {
		dst = append(append(dst, '.'), digits[point:]...)
	}
	return dst
}

// timeWriter writes a count of units since 1970, or since midnight. It goes by seconds, as a Duration spans only 292 years.
func timeWriter(unit time.Duration, layout string) valueWriter {
	secondsEach, perSecond := max(int64(unit/time.Second), 1), max(int64(time.Second/unit), 1)
	return func(dst []byte, v parquet.Value) ([]byte, Value) {
		n := signed(v)
		return appendTime(dst, time.Unix(n/perSecond*secondsEach, n%perSecond*int64(unit)), layout)
	}
}

// appendInt96 writes the timestamps of Spark and Impala: nanoseconds, then a Julian day.
func appendInt96(dst []byte, v parquet.Value) ([]byte, Value) {
	const julian1970 = 2440588
	words := v.Int96()
	days, nanoseconds := int64(int32(words[2]))-julian1970, int64(words[1])<<32|int64(words[0])
	return appendTime(dst, time.Unix(days*daySeconds, nanoseconds), dateTimeLayout)
}
