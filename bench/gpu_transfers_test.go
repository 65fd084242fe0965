package bench_test

import (
	"slices"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/volley/volley"
	"github.com/volley/volley/bench"
	"github.com/volley/volley/dispatch"
	"github.com/volley/volley/internal/device"
	"github.com/volley/volley/internal/sample"
)

func TestQ1AndQ6OnDecimalsGoToTheGPUOnceAndComeDownOnce(t *testing.T) {
	const rows, control = 50_000, 1024
	d, ctx := sample.GPU(t), volley.WithBackend(t.Context(), dispatch.CUDA)
	for _, c := range bench.GeneratedDecimalPipelines(rows) {
		q := c.Make().Query
		var columnBytes int64
		for _, col := range q.Table.Columns() {
			columnBytes += int64(rows * device.ValueWidth(col.DataType()))
		}
		p, before := q.On(q.Table), d.Counters()
		got, after := sample.Must(p.Collect(ctx)), d.Counters()
		if want := sample.Must(q.On(q.Table).Collect(volley.WithBackend(ctx, dispatch.Go))); !array.TableEqual(got, want) || !slices.ContainsFunc(got.Schema().Fields(), func(f arrow.Field) bool { return arrow.IsDecimal(f.Type.ID()) }) {
			t.Errorf("%s gives %v, want %v", c.Name, got, want)
		}
		steps := sample.Must(p.Explain(ctx)).Steps
		if len(steps) != 4 || !steps[1].IsTransfer || steps[2].Backend != dispatch.CUDA || !steps[3].IsTransfer {
			t.Errorf("%s runs as %+v", c.Name, steps)
		}
		if up, down := after.BytesUploaded-before.BytesUploaded, after.BytesDownloaded-before.BytesDownloaded; up < columnBytes || up > columnBytes+control || down > control {
			t.Errorf("%s moves %d bytes up, for columns of %d, and %d down", c.Name, up, columnBytes, down)
		}
	}
}
