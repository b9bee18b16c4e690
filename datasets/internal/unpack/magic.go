package unpack

import (
	"slices"
	"strings"
)

const (
	formatText    = "text"
	formatXLSX    = "xlsx"
	formatParquet = "parquet"

	gzipMagic = "\x1f\x8b"
	tarOffset = 257
	// magicLength is how many bytes formatOf wants.
	magicLength = tarOffset + 8
)

const errEncryptedParquet = refusal("the Parquet file is encrypted; save it without encryption, or as CSV")

// formatOf names the format that begins with head, once any gzip is off.
func formatOf(head []byte) (string, error) {
	has := func(offset int, magic string) bool {
		return offset <= len(head) && strings.HasPrefix(string(head[offset:]), magic)
	}
	// A header may well begin with PAR1 or PARENT, but no control character follows it.
	isBinary := slices.ContainsFunc(head[:min(len(head), 16)], func(b byte) bool {
		return b < ' ' && b != '\t' && b != '\n' && b != '\r'
	})
	switch {
	case has(0, "PK\x03\x04"), has(0, "PK\x05\x06"):
		return formatXLSX, nil
	case has(0, "PAR1") && isBinary:
		return formatParquet, nil
	case has(0, "PARE") && isBinary:
		return "", errEncryptedParquet
	case has(0, "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"):
		return "", refusal("this is an old .xls workbook, or one protected by a password; " +
			"save it as .xlsx with no password, or as CSV")
	case has(0, gzipMagic):
		return "", refusal("the file is compressed with gzip twice; unpack it first with gzip -d")
	case has(0, "BZh") && (has(4, "1AY&SY") || has(4, "\x17\x72\x45\x38\x50\x90")):
		return "", refusal("the file is compressed with bzip2, and only gzip is read; unpack it first with bzip2 -d")
	case has(0, "\xfd7zXZ\x00"):
		return "", refusal("the file is compressed with xz, and only gzip is read; unpack it first with xz -d")
	case has(0, "\x28\xb5\x2f\xfd"), has(0, "\x50\x2a\x4d\x18"):
		return "", refusal("the file is compressed with zstd, and only gzip is read; unpack it first with zstd -d")
	case has(tarOffset, "ustar\x00"), has(tarOffset, "ustar  \x00"):
		return "", refusal("this is a tar archive; unpack it with tar -xf and name the data file inside")
	}
	return formatText, nil
}
