package cluster

import (
	"bytes"
	"encoding/gob"
	"encoding/json"
	"slices"

	"github.com/nats-io/nats.go"

	"github.com/gpreg/gpreg/internal/run"
)

// leastPayload is the smallest max_payload of a server that leaves a parcel and its header enough room.
const leastPayload = 32 << 10

// parcelLimit leaves an eighth of a message for its header. NATS's usual limit is 1 MiB.
func (c *Connection) parcelLimit() int {
	const usual = 900_000
	return int(min(usual, c.nats.MaxPayload()/8*7))
}

// ticket is a task in the work queue. The worker that holds it runs the island.
type ticket struct {
	Island   int
	Seed     uint64
	Limits   run.Limits
	Settings []byte
	WantsAll bool
	Parcel   []byte // the best migrants that the client had when it wrote the ticket
}

func (t ticket) encode() []byte {
	var out bytes.Buffer
	_ = gob.NewEncoder(&out).Encode(t) // Its types all encode.
	return out.Bytes()
}

func decodeTicket(data []byte) (t ticket, err error) {
	err = gob.NewDecoder(bytes.NewReader(data)).Decode(&t)
	return t, err
}

type phase string

const (
	preparing phase = "preparing" // it is fetching the order
	ready     phase = "ready"     // it is waiting for a ticket
	working   phase = "working"
	saving    phase = "saving" // it has sent its last parcel
	refusing  phase = "refusing"
)

// report is the header of a worker's message, whose body is a parcel or nothing.
// Every version must be able to read a refusal.
type report struct {
	Worker string `json:"worker"`
	Visit  string `json:"visit"` // new each time that a worker joins a job, as it may after being cut off
	Phase  phase  `json:"phase"`
	Cause  string `json:"cause,omitempty"` // of a refusal

	Generations int      `json:"generations,omitempty"` // of its island
	Stagnant    int      `json:"stagnant,omitempty"`
	Stopped     run.Stop `json:"stopped,omitempty"`
	Evaluations int64    `json:"evaluations,omitempty"` // in this visit
}

const reportHeader = "Gpreg"

func (r report) message(job string, parcel []byte) *nats.Msg {
	header, _ := json.Marshal(r)
	return &nats.Msg{Subject: reportSubject(job), Header: nats.Header{reportHeader: {string(header)}}, Data: parcel}
}

// readReport reports whether a message is well formed, and no larger than a worker would send.
func (c *Connection) readReport(m *nats.Msg) (r report, ok bool) {
	const longestHeader, mostCount = 1 << 14, 1 << 53
	header := m.Header.Get(reportHeader)
	if len(m.Data) > c.parcelLimit() || len(header) > longestHeader || json.Unmarshal([]byte(header), &r) != nil {
		return r, false
	}
	isKnown := slices.Contains([]phase{preparing, ready, working, saving, refusing}, r.Phase)
	return r, r.Worker != "" && r.Visit != "" && isKnown &&
		min(r.Generations, r.Stagnant) >= 0 && r.Evaluations >= 0 && r.Evaluations < mostCount
}
