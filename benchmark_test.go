package volley_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/compute"

	"github.com/volley/volley"
	"github.com/volley/volley/bench"
)

// BenchmarkCases runs Volley alone on the harness's cases, for profiling:
//
//	go test -run - -bench 'Cases/1024/filter/int32' -cpuprofile cpu.out
func BenchmarkCases(b *testing.B) {
	for _, rows := range []int{1 << 10, 1 << 16, 1 << 24} {
		for _, c := range bench.Generated(rows) {
			b.Run(fmt.Sprintf("%d/%s/%s", rows, c.Op, c.Name), func(b *testing.B) {
				entry, err := bench.Volley("").Prepare(compute.WithAllocator(context.Background(), volley.NewPool()), c.Make())
				if err != nil {
					b.Fatal(err)
				}
				entry.Answer.Release()
				b.ReportAllocs()
				b.ResetTimer()
				if _, err := entry.Time(b.N); err != nil {
					b.Fatal(err)
				}
			})
		}
	}
}
