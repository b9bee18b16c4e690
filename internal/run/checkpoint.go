package run

import (
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"time"
)

// CheckpointVersion is the newest format that can be read, and the one that is written.
// It covers the snapshots of every search, whose field names gob keeps.
const CheckpointVersion = 2

const checkpointMark = "gpreg checkpoint "

// ErrCheckpoint matches every reason why a checkpoint cannot be resumed.
var ErrCheckpoint = errors.New("the checkpoint")

// Checkpoint is all that a run needs to go on. Its file holds a line with the version, this struct in gob, the search's
// snapshot, and the SHA-256 of them all.
type Checkpoint struct {
	Command  string
	Data     string // a hash of the table or the problem
	Settings []byte // in JSON, by flag
	Seed     uint64

	Elapsed     time.Duration
	HistoryRows int64
	Trace       []Generation
	Scattered   *ClusterState // nil unless the run is on a cluster; checkpoints store the field's name

	snapshot []byte
}

// Snapshot returns the search's own part, which is nil for a new run.
func (c *Checkpoint) Snapshot() []byte { return c.snapshot }

func (c *Checkpoint) encode(snapshot []byte) ([]byte, error) {
	out := bytes.NewBuffer(fmt.Appendln(nil, checkpointMark+strconv.Itoa(CheckpointVersion)))
	if err := gob.NewEncoder(out).Encode(c); err != nil {
		return nil, err
	}
	out.Grow(len(snapshot) + sha256.Size)
	out.Write(snapshot)
	sum := sha256.Sum256(out.Bytes())
	return append(out.Bytes(), sum[:]...), nil
}

// IsCheckpoint reports whether a file begins as a checkpoint of any version does.
func IsCheckpoint(start []byte) bool { return bytes.HasPrefix(start, []byte(checkpointMark)) }

// DecodeCheckpoint checks a file's content. The result shares its memory.
func DecodeCheckpoint(data []byte) (*Checkpoint, error) {
	line, body, _ := bytes.Cut(data, []byte{'\n'})
	version, err := strconv.Atoi(string(bytes.TrimPrefix(line[:min(len(line), 40)], []byte(checkpointMark))))
	switch end := len(data) - sha256.Size; {
	case !IsCheckpoint(data):
		return nil, fmt.Errorf("%w is not one that gpreg wrote", ErrCheckpoint)
	case err == nil && version > CheckpointVersion:
		return nil, fmt.Errorf("%w has format version %d, and this gpreg reads up to %d, so it needs a newer gpreg",
			ErrCheckpoint, version, CheckpointVersion)
	case len(body) < sha256.Size || sha256.Sum256(data[:end]) != [sha256.Size]byte(data[end:]):
		return nil, fmt.Errorf("%w is damaged or cut short: its checksum is wrong", ErrCheckpoint)
	}
	var c Checkpoint
	rest := bytes.NewBuffer(body[:len(body)-sha256.Size])
	if err := gob.NewDecoder(rest).Decode(&c); err != nil {
		return nil, fmt.Errorf("%w is damaged: %w", ErrCheckpoint, err)
	}
	c.snapshot = rest.Bytes()
	return &c, nil
}

// adopt gives the options that were left open their saved values, and refuses any that differs.
// Options points to a struct whose JSON names are flags.
func (c *Checkpoint) adopt(options any) error {
	given := reflect.ValueOf(options).Elem()
	saved := reflect.New(given.Type())
	if err := json.Unmarshal(c.Settings, saved.Interface()); err != nil {
		return fmt.Errorf("%w is damaged: %w", ErrCheckpoint, err)
	}
	for i := range given.NumField() {
		flag, _, _ := strings.Cut(given.Type().Field(i).Tag.Get("json"), ",")
		now, then := given.Field(i), saved.Elem().Field(i)
		switch {
		case flag == "-" || reflect.DeepEqual(now.Interface(), then.Interface()):
		case now.IsZero():
			now.Set(then)
		case then.IsZero():
			return fmt.Errorf("%w is of a search without --%s", ErrCheckpoint, flag)
		default:
			return fmt.Errorf("%w is of a search with --%s %v", ErrCheckpoint, flag, reflect.Indirect(then))
		}
	}
	return nil
}

// IsFromVersion1 reports whether a checkpoint's fit began under version 1, and so must go on with the tables and the
// operators that it had then. Once it has been saved again, it is known by a setting.
func IsFromVersion1(checkpoint []byte) bool {
	c, err := DecodeCheckpoint(checkpoint)
	if err != nil {
		return false
	}
	var settings struct {
		ScanOperators json.RawMessage `json:"scan-ops"`
		KeepsOrigins  bool            `json:"keeps-origins"`
	}
	return json.Unmarshal(c.Settings, &settings) == nil && (settings.ScanOperators == nil || settings.KeepsOrigins)
}
