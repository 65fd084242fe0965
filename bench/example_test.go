package bench_test

import (
	"context"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/scalar"

	"github.com/volley/volley/bench"
)

// This races a kernel of your own against Volley.
func ExampleFunc() {
	mine := bench.Func("mine", func(_ context.Context, in bench.Input) bench.Call {
		values, ok := in.Values.(*array.Int8)
		if !ok || in.Op != bench.Sum || values.NullN() > 0 {
			return nil
		}
		return func() (any, error) {
			var sum int64
			for _, v := range values.Int8Values() {
				sum += int64(v)
			}
			return scalar.NewInt64Scalar(sum), nil
		}
	})

	race := bench.Race{Subject: mine, Peers: []bench.Contestant{bench.Volley("")}, BandwidthBytes: 1 << 20}
	report, err := race.Run(context.Background(), bench.Generated(4096)[:1])
	if err != nil {
		panic(err)
	}
	fmt.Println(report.Cases[0].Name, "disagreements:", report.Err())
	// report.WriteTable(os.Stdout) shows the times.

	// Output: int8 nulls=0% disagreements: <nil>
}
