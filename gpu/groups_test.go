package gpu_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/volley/volley"
	"github.com/volley/volley/dispatch"
	"github.com/volley/volley/gpu"
	"github.com/volley/volley/internal/sample"
	"github.com/volley/volley/pipeline"
)

func TestGroupsOfEveryNumberAndSpread(t *testing.T) {
	const rows = 60_000
	s := sample.New(t)
	rare := func(row int) int64 { return []int64{int64(row), -1}[min(row%100, 1)] }
	hot := func(row int) int64 { return []int64{7, s.Int64N(rows)}[s.IntN(10)/9] }
	for name, c := range map[string]struct {
		key          func(row int) int64
		mostLaunches int64 // of any kernel; 2 of them take the rows of few groups, and 8 order them and finish
	}{
		"one":                     {func(int) int64 { return 5 }, 10},
		"six, and null":           {func(int) int64 { return s.Int64N(7) - 1 }, 10},
		"more than a block keeps": {func(int) int64 { return s.Int64N(1500) }, 16},
		"one hot among many":      {hot, 20},
		"all distinct":            {func(row int) int64 { return int64(row) * 7919 % rows }, 20},
		"only in high bits":       {func(row int) int64 { return int64(row%30_000) << 47 }, 22},
		"new ones are rare":       {rare, 16},
		"sorted":                  {func(row int) int64 { return int64(row / 100) }, 16},
		"one, and then a flood":   {func(row int) int64 { return int64(max(row-20_000, 0)) }, 32},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			host := named(filled(int64Type, rows, c.key), filled(int32Type, rows, func(int) int64 { return s.Int64N(100) - 5 }))
			resident := f.resident(host)
			used := f.during(func() {
				f.mustAgree(host, resident, query{"b != 3 || b == nil", "a", "count(), count(b), sum(b), sum(-b), min(b), mean(float64(b))", true})
			})
			if used.Launches > c.mostLaunches {
				t.Errorf("it took %d launches", used.Launches)
			}
		})
	}
}

func TestKnownGroupsCostLaterBatchesNothing(t *testing.T) {
	const groups, batches = 20_000, 30
	f, s := newFixture(t), sample.New(t)
	hosts := []arrow.RecordBatch{named(counting(groups, 0), counting(groups, 0))}
	for i := range batches { // of which only some have nulls
		hosts = append(hosts, named(filled(int64Type, 100, func(int) int64 { return s.Int64N(groups) }), counting(100, i%3*4)))
	}
	var resident gpu.Batches
	for _, host := range hosts {
		resident = append(resident, f.resident(host))
	}
	run := func(count int) gpu.Counters {
		return f.during(func() {
			f.mustAgree(array.NewTableFromRecords(hosts[0].Schema(), hosts[:count]), resident[:count], query{"", "a", "sum(b), count(b), max(b)", true})
		})
	}
	if one, all := run(1), run(1+batches); all.Launches-one.Launches > batches+1 || all.Waits-one.Waits > batches {
		t.Errorf("one batch took %+v, and all %+v", one, all)
	}
}

func TestKeysOfEveryLength(t *testing.T) {
	f, s := newFixture(t), sample.New(t)
	dtypes := []arrow.DataType{
		boolType, arrow.PrimitiveTypes.Int8, arrow.PrimitiveTypes.Float32, int64Type, &arrow.Decimal32Type{Precision: 5}, &arrow.Decimal128Type{Precision: 38, Scale: 30},
		arrow.FixedWidthTypes.Date32, &arrow.Decimal256Type{Precision: 76, Scale: 70}, arrow.PrimitiveTypes.Float64, &arrow.Decimal256Type{Precision: 50},
	}
	var columns []arrow.Array
	var keys []string
	for i, dtype := range dtypes {
		columns = append(columns, filled(dtype, 5000, func(int) int64 { return []int64{1, 1, 1, 1, 0, -1}[s.IntN(6)] }))
		if keys = append(keys, string(rune('a'+i))); i%2 == 1 && dtype.ID() != arrow.DECIMAL256 {
			keys[i] = fmt.Sprintf("k%d: cast(-%s, %q)", i, keys[i], dtype) // so that high bits are set
		}
		host := named(columns...)
		f.mustAgree(host, f.resident(host), query{"", strings.Join(keys, ", "), "count()", true})
	}
	tooLong := query{"", "h, j, x: h + h, y: j + j", "count()", true}
	if explained := must(tooLong.on(f.resident(named(columns...))).Explain(f.ctx)).String(); !strings.Contains(explained, "more than 1,008 bits") {
		t.Errorf("it is placed as %s", explained)
	}
}

func TestFloatKeysHaveOneZeroAndOneNaN(t *testing.T) {
	f := newFixture(t)
	for _, dtype := range []arrow.DataType{arrow.PrimitiveTypes.Float32, arrow.PrimitiveTypes.Float64} {
		host := named(sample.FromJSON(dtype, `[0, -0.0, "NaN", null, 1, "-Inf", "Inf"]`))
		f.mustAgree(host, f.resident(host), query{"", "a", "count(), min(a), max(a)", true}, query{"", "a - a", "count(), sum(a)", true})
	}
}

func TestTextOnTheHostGoesUpAsDictionaries(t *testing.T) {
	const rows = 140_000 // more than a morsel
	f, s := newFixture(t), sample.New(t)
	words := func(dtype arrow.DataType, distinct int64) arrow.Array {
		numbers := filled(int64Type, rows, func(row int) int64 { return (s.Int64N(distinct) + int64(row/100_000) - 1) * 100_000_007 % 1e10 })
		return must(volley.Cast(background, numbers, dtype)).(arrow.Array)
	}
	host := named(words(arrow.BinaryTypes.String, 3), words(arrow.BinaryTypes.LargeString, 500), counting(rows, 7))
	c := f.during(func() { f.mustAgree(host, host, query{"", "a", "sum(c)", true}) })
	if c.BytesUploaded > 13*rows || c.BytesDownloaded > 256 {
		t.Errorf("moved %+v", c)
	}
	f.mustAgree(host, host, query{`b != "0"`, "a, b", "count(), count(a), max(c)", true}, query{"c < 0", "b", "count()", true})

	lacking := query{"", "a", "min(b)", true}
	got, want := keep(f, must(lacking.on(host).Collect(volley.WithBackend(f.ctx, dispatch.CUDA)))), must(lacking.on(host).Collect(background))
	if !array.TableEqual(got, want) {
		t.Errorf("on the CPU after all: got %v, want %v", got, want)
	}
}

func TestTheMemoryLimitStopsAGroupByWithinABatch(t *testing.T) {
	f := newFixture(t)
	p := query{"", "a", "count()", true}.on(f.resident(named(counting(400_000, 0)))).MemoryLimit(100_000)
	var err error
	if c := f.during(func() { _, err = p.Collect(f.ctx) }); !errors.Is(err, pipeline.ErrMemoryLimit) || c.Launches > 3 {
		t.Errorf("got %v after %+v", err, c)
	}
}
