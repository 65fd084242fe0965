package pipeline_test

import (
	"fmt"
	"testing"

	"github.com/volley/volley/bench"
)

// BenchmarkQueries is for profiling; `volley bench --pipelines` races the same queries.
func BenchmarkQueries(b *testing.B) {
	for _, rows := range []int{1000, 65536, 50_000_000} {
		for _, c := range bench.GeneratedPipelines(rows) {
			b.Run(fmt.Sprint(c.Name, "/", rows), func(b *testing.B) {
				q := c.Make().Query
				b.ReportAllocs()
				for b.Loop() {
					result, err := q.On(q.Table).Collect(b.Context())
					if err != nil {
						b.Fatal(err)
					}
					result.Release()
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N)/float64(rows), "ns/row")
			})
		}
	}
}
