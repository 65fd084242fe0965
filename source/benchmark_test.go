package source_test

import (
	"testing"

	"github.com/apache/arrow-go/v18/arrow/compute"

	"github.com/volley/volley"
	"github.com/volley/volley/bench"
)

// BenchmarkFiles is for profiling; `volley bench --files` races the same queries.
func BenchmarkFiles(b *testing.B) {
	cases, err := bench.GeneratedFiles(b.Context(), b.TempDir(), 3_000_000)
	if err != nil {
		b.Fatal(err)
	}
	for _, c := range cases {
		b.Run(c.Name, func(b *testing.B) {
			entry, err := bench.Volley("").Prepare(compute.WithAllocator(b.Context(), volley.NewPool()), c.Make())
			for err == nil && b.Loop() {
				_, err = entry.Time(1)
			}
			if err != nil {
				b.Fatal(err)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)/float64(c.Rows), "ns/row")
		})
	}
}
