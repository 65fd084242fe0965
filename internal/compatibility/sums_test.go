// Package compatibility_test holds Volley, through its public API, to what commit 00da2d9
// computed and stored. That commit's code made every expected value: do not renew them.
package compatibility_test

import (
	"context"
	"encoding/binary"
	"hash/crc32"
	"math"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/arrow/scalar"

	"github.com/volley/volley"
	"github.com/volley/volley/dispatch"
	"github.com/volley/volley/internal/sample"
	"github.com/volley/volley/pipeline"
)

func must[T any](v T, err error) T { return sample.Must(v, err) }

// floats returns x, in which every nulls-th row is null, and three keys, in chunks of so many rows.
func floats(dtype arrow.DataType, rows, nulls, chunk int) arrow.Table {
	fields := []arrow.Field{{Name: "x", Type: dtype, Nullable: true}}
	for _, key := range []string{"few", "many", "runs"} {
		fields = append(fields, arrow.Field{Name: key, Type: arrow.PrimitiveTypes.Int32})
	}
	builder := array.NewRecordBuilder(memory.DefaultAllocator, arrow.NewSchema(fields, nil))
	var batches []arrow.RecordBatch
	state := uint64(1)
	for row := range rows {
		state = state*6364136223846793005 + 1442695040888963407
		x := math.Ldexp(float64(int64(state)>>11), int(state>>20%40)-70)
		if nulls > 0 && row%nulls == 0 {
			builder.Field(0).AppendNull()
		} else if narrow, ok := builder.Field(0).(*array.Float32Builder); ok {
			narrow.Append(float32(x))
		} else {
			builder.Field(0).(*array.Float64Builder).Append(x)
		}
		for i, key := range []uint64{state >> 40 % 5, state >> 40 % 101, uint64(row / 300)} {
			builder.Field(1 + i).(*array.Int32Builder).Append(int32(key))
		}
		if (row+1)%chunk == 0 || row+1 == rows {
			batches = append(batches, builder.NewRecordBatch())
		}
	}
	return array.NewTableFromRecords(builder.Schema(), batches)
}

// checksums returns a CRC of the bits of the sums and means of x: from the one-call
// operations, and from pipelines with no key and with each of the three.
func checksums(ctx context.Context, table arrow.Table) (crcs [5]uint32) {
	add := func(way int, values ...float64) {
		crcs[way] = crc32.Update(crcs[way], crc32.IEEETable, must(binary.Append(nil, binary.LittleEndian, values)))
	}
	add(0, must(volley.Sum(ctx, table.Column(0))).(*scalar.Float64).Value, must(volley.Mean(ctx, table.Column(0))).(*scalar.Float64).Value)
	for i, keys := range [][]string{nil, {"few"}, {"many"}, {"runs"}} {
		grouped := pipeline.From(table).GroupBy(pipeline.Cols(keys...)...)
		result := must(grouped.Aggregate(pipeline.ParseList("sum(x), mean(x)")...).Collect(volley.WithThreads(ctx, 1)))
		for column := range 2 {
			for _, chunk := range result.Column(len(keys) + column).Data().Chunks() {
				for row := range chunk.Len() {
					if chunk.IsValid(row) {
						add(1+i, chunk.(*array.Float64).Value(row))
					}
				}
			}
		}
		result.Release()
	}
	return crcs
}

func TestFloatSumsAndMeansKeepTheirBits(t *testing.T) {
	float64Type, float32Type := arrow.PrimitiveTypes.Float64, arrow.PrimitiveTypes.Float32
	backends := sample.CPUBackends(t, dispatch.Statuses())
	for _, c := range []struct {
		dtype              arrow.DataType
		rows, nulls, chunk int
		want               [5]uint32
	}{
		{float64Type, 33, 0, 33, [5]uint32{0xce40b7e6, 0xce40b7e6, 0x2651913d, 0x02500dfa, 0xce40b7e6}},
		{float64Type, 1000, 7, 90, [5]uint32{0xb5230382, 0xb5230382, 0x7542f63a, 0x62bc3631, 0xcc979150}},
		{float64Type, 4097, 0, 4097, [5]uint32{0xcce52121, 0xcce52121, 0xe3ce3cce, 0x59c85656, 0xb56b7679}},
		{float64Type, 30011, 3, 9001, [5]uint32{0xfb50fb5d, 0x99926a52, 0x6411f77c, 0x449fdccd, 0x7838ef99}},
		{float64Type, 140001, 0, 140001, [5]uint32{0x9e166ff2, 0xad582ade, 0x5711dee9, 0xa8ed6ca7, 0x91f73df8}},
		{float64Type, 270001, 5, 100003, [5]uint32{0xbae59843, 0x33bec892, 0xe6036122, 0x17bb8f9f, 0x011e4e5d}},
		{float32Type, 33, 0, 33, [5]uint32{0x89063e80, 0x89063e80, 0x7784c96c, 0x28295f21, 0x89063e80}},
		{float32Type, 1000, 7, 90, [5]uint32{0xa0df2093, 0xa0df2093, 0x2e7eaa1a, 0x11d58329, 0x922f8b99}},
		{float32Type, 4097, 0, 4097, [5]uint32{0x15fb2eb5, 0x15fb2eb5, 0x78787982, 0x5adaae43, 0x99eb1496}},
		{float32Type, 30011, 3, 9001, [5]uint32{0x2ffc2ddd, 0x7f876fa0, 0x65dbd1be, 0x0bbf4371, 0xa46a6ceb}},
		{float32Type, 140001, 0, 140001, [5]uint32{0x4d6bf06a, 0x2fa96165, 0x5d11ddde, 0xe99b3a32, 0x7d8fc627}},
		{float32Type, 270001, 5, 100003, [5]uint32{0x07ad04a0, 0x16196a39, 0x31ebe7df, 0x9d7a5115, 0x03c8584a}},
	} {
		table := floats(c.dtype, c.rows, c.nulls, c.chunk)
		for _, backend := range backends {
			if got := checksums(volley.WithBackend(t.Context(), backend), table); got != c.want {
				t.Errorf("%d rows of %s on %s: one call, no key, few groups, many groups and runs give %#x, want %#x", c.rows, c.dtype, backend, got, c.want)
			}
		}
	}
}
