package guided

// breadth is how a search's work is cut to suit a device. The host breeds each child at the same cost whatever scores
// it, so a card is given much more to do for each, and the host goes on with only the best result.
type breadth struct {
	islands       int     // in a generation
	firstShare    float64 // of those that the first generation has, since many laws need no more
	scoutChildren int     // of the shortest scouts
	// The longest delay grows by one in so many generations. Early gains come fast and are worth waiting for, and
	// new weights drop the tasks that are late.
	generationsPerDelay int

	scoutBatch, archiveBatch int // the children that an island breeds from one choice of parents
	fitRounds                int // requests for each batch; what is still to be fitted then joins the next batch

	scannedRows int // the scans of a parent, times the rows of the sample
	restarts    int // of the fit of a scout's child
}

// scansOn returns how many scans a parent gets on a sample.
func (b *breadth) scansOn(s *sample) int { return min(max(b.scannedRows/s.len(), 1), mostScans) }
