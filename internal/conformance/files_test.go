package conformance

import (
	"bytes"
	"os"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/volley/volley"
	"github.com/volley/volley/internal/sample"
)

func (s *suite) batchesOf(path string) (batches []arrow.RecordBatch) {
	contents, err := os.ReadFile(path)
	s.ok(err)
	reader, err := ipc.NewFileReader(bytes.NewReader(contents))
	s.ok(err)
	for i := range reader.NumRecords() {
		batch, err := reader.RecordBatchAt(i)
		s.ok(err)
		batches = append(batches, hold(s, batch))
	}
	return batches
}

// The expected figures are pyarrow's.
func TestPenguins(t *testing.T) {
	path := sample.PublicFile(t, "penguins.arrow")
	onEachBackend(t, func(s *suite) {
		penguins := s.batchesOf(path)[0]
		column := func(batch arrow.RecordBatch, name string) arrow.Array {
			return batch.Column(batch.Schema().FieldIndices(name)[0])
		}
		s.yields(int64Type, "342")(volley.Count(s.ctx, column(penguins, "body_mass_g")))
		s.yields(int64Type, "1437000")(volley.Sum(s.ctx, column(penguins, "body_mass_g")))
		s.yields(float64Type, "200.91520467836258")(volley.Mean(s.ctx, column(penguins, "flipper_length_mm")))

		mask, err := volley.Greater(s.ctx, column(penguins, "flipper_length_mm"), 200)
		s.ok(err)
		long, err := volley.Filter(s.ctx, penguins, hold(s, mask))
		s.ok(err)
		s.yields(int64Type, "727450")(volley.Sum(s.ctx, column(hold(s, long), "body_mass_g")))
	})
}
