package batch

// Scans is a request for guided insertions, and then its results.
//
// Joining a part P to a site of a model moves the output, to first order, by
// c*s*P, where the sensitivity s comes from the reverse pass. So one product with
// the library ranks every part as if it had been inserted and all constants
// refitted, and one linear solve gives the child its starting numbers.
type Scans struct {
	Programs
	Tasks   []ScanTask
	Results []ScanResult
}

// Reset empties the request and keeps its memory.
func (s *Scans) Reset() {
	s.Programs.Reset()
	s.Tasks, s.Results = s.Tasks[:0], s.Results[:0]
}

// Add describes the model just appended, and makes room for its result. Further calls scan the same model in other
// ways, so a parent is compiled and sent once for all its sites.
func (s *Scans) Add(task ScanTask) {
	if len(s.Tasks) == s.Len() {
		s.List = append(s.List, s.List[s.Len()-1])
	}
	s.Tasks, s.Results = append(s.Tasks, task), append(s.Results, ScanResult{})
}

// Join is how a part P joins a site of value v, with a gain g near 1 and a power q.
type Join uint8

// The ways to join.
const (
	AddPart      Join = iota // (g*v^q + c*P)^(1/q), for q of 1, -1 or 2
	MultiplyPart             // v*(g + c*P)^(1/q) or, for q of 0, v*exp(g - 1 + c*P)
	ReplaceSite              // c*P
)

// WholeModel is the Site of a model's output.
const WholeModel = -1

// MaxDirections is the most directions of a scan: the ways in which the output can
// move without the part. They are, in order, the gain (unless the site is
// replaced), an offset, each free constant that is kept, and each new power.
const MaxDirections = MaxFree - 1

// ScanTask describes one insertion.
type ScanTask struct {
	Price float32 // what each unit of a part's cost adds, as a share of the error that the part leaves
	Seed  uint32  // picks the groups of the library that are scanned
	Kept  uint32  // a bit for each free constant that is a direction
	Site  int16   // a Copy or Term instruction, or WholeModel

	// The site may gain a power of each variable whose logarithm is among these columns.
	FirstLog uint16
	Logs     uint8

	Free   uint8
	Join   Join
	Power  int8
	Share  uint8 // of the library's groups to scan, in 255ths
	Offset bool  // the site may gain a constant term
	// Secant replaces the tangent of the power by its secant through the value that
	// the site ought to have. At the root, that makes the linear model exact.
	Secant bool
	_      uint8
}

// Scans reports whether the task looks at a group of the library. The first few
// groups, which hold the simplest parts, are looked at three times as often.
func (t *ScanTask) Scans(group, coreGroups int) bool {
	share := uint32(t.Share)
	if group < coreGroups {
		share *= 3
	}
	hash := (t.Seed + uint32(group)) * 0x9e3779b1
	return (hash^hash>>15)*0x85ebca6b>>24 <= share
}

// ScanResult is the best part, or -1, with the linear solution.
type ScanResult struct {
	Part  int32
	Score float32 // the squared error that the solution leaves, with the part's price; it compares a model's tasks
	Coef  float32
	Steps [MaxDirections]float32
}

// LibraryWidth is the number of parts in a group of a library.
const LibraryWidth = 16

// Library is the values of some parts on a sample's rows. Ranking needs few
// digits, so they are float32 in every arithmetic.
type Library struct {
	// Values has row i of part k of group g at (g*Rows+i)*LibraryWidth+k. It is
	// zero where a group is not full.
	Values     []float32
	Costs      []float32 // of every part of every group
	Rows       int       // the sample's, rounded up to a multiple of 32
	CoreGroups int
}

// Column returns the values of a part, which lie LibraryWidth apart.
func (l *Library) Column(part int) []float32 {
	return l.Values[part/LibraryWidth*LibraryWidth*l.Rows+part%LibraryWidth:]
}
