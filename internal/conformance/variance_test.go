package conformance

import (
	"math"
	"math/big"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/volley/volley"
	"github.com/volley/volley/internal/sample"
	"github.com/volley/volley/kernels"
	"github.com/volley/volley/pipeline"
)

// trueVariance returns a row of float64.
func trueVariance(dtype arrow.DataType, rows [][]byte) []byte {
	sum, squares, count, scale, isFinite := exact(), exact(), 0, 0, true
	for _, row := range rows {
		if row == nil {
			continue
		}
		var value *big.Float
		if t, isDecimal := dtype.(arrow.DecimalType); isDecimal {
			value, scale = exact().SetInt(kernels.LoadInt256(row).Big()), int(t.GetScale())
		} else {
			value = decode(dtype, row)
		}
		count++
		if isFinite = isFinite && value != nil && !value.IsInf(); isFinite {
			sum.Add(sum, value)
			squares.Add(squares, value.Mul(value, value))
		}
	}
	if count < 2 {
		return nil
	} else if !isFinite {
		return floatRow(float64Type, math.NaN())
	}
	squares.Sub(squares.Mul(squares, big.NewFloat(float64(count))), sum.Mul(sum, sum))
	variance, _ := squares.Quo(squares, big.NewFloat(float64(count)*float64(count-1)*math.Pow10(2*scale))).Float64()
	return floatRow(float64Type, variance)
}

// hasVariances checks x's variance in one call, and that of each group in a pipeline and by merged parts.
func (s *suite) hasVariances(x model, groupOf func(row int) int) {
	s.Helper()
	check := func(way string, got outcome, groups ...[][]byte) {
		s.Helper()
		if s.ok(got.err); len(got.rows) != len(groups) {
			s.Fatalf("%s: %d groups, want %d", way, len(got.rows), len(groups))
		}
		for i, rows := range groups {
			want := trueVariance(x.dtype, rows)
			if !sameRow(float64Type, got.rows[i], want) && (got.rows[i] == nil || want == nil || !(math.Abs(floatOf(got.rows[i])/floatOf(want)-1) < 1e-12)) {
				s.Fatalf("%s of %d rows of %s: got %s, want %s", way, len(rows), x.dtype, show(got.rows[i]), show(want))
			}
		}
	}
	whole := s.outcomeOf(volley.Call(s.ctx, "variance", s.hostColumn(x)))
	check("one call", whole, x.rows)
	if difference := s.outcomeOf(volley.Call(volley.WithThreads(s.ctx, 1), "variance", s.chunked(x))).differenceFrom(whole, 0); difference != "" {
		s.Fatalf("chunks or threads change the result: %s", difference)
	}

	var groups [][][]byte
	keys, places := repeat(int32Type, nil, len(x.rows)), map[int]int{}
	for i, row := range x.rows {
		key := groupOf(i)
		if _, known := places[key]; !known {
			places[key], groups = len(groups), append(groups, nil)
		}
		groups[places[key]] = append(groups[places[key]], row)
		keys.rows[i], _ = encode(int32Type, big.NewFloat(float64(key)))
	}
	variance := pipeline.Variance(pipeline.Col("c1")).As("v")
	for _, by := range [][]pipeline.Expr{pipeline.Cols("c0"), nil} {
		aggregated := func(start, end int) *pipeline.Pipeline {
			columns := []any{s.hostColumn(model{int32Type, keys.rows[start:end]}), s.hostColumn(model{x.dtype, x.rows[start:end]})}
			return pipeline.From(s.tableOf(columns, func(int, string) {})).GroupBy(by...).Aggregate(variance)
		}
		check("a pipeline", s.collected(aggregated(0, len(x.rows)).Select(pipeline.Col("v"))), groups...)
		cut := s.IntN(len(x.rows) + 1)
		states := s.stacked(aggregated(0, cut).Partial(), aggregated(cut, len(x.rows)).Partial())
		check("merged twice", s.collected(s.stacked(states.Merge().Partial()).Merge().Select(pipeline.Col("v"))), groups...)
		groups = [][][]byte{x.rows}
	}
}

// stacked starts from the rows of some pipelines, one after another.
func (s *suite) stacked(parts ...*pipeline.Pipeline) *pipeline.Pipeline {
	var schema *arrow.Schema
	var columns [][]arrow.Array
	for _, p := range parts {
		table, err := p.Collect(s.ctx)
		s.ok(err)
		schema = hold(s, table).Schema()
		columns = slices.Grow(columns, schema.NumFields())[:schema.NumFields()]
		for i := range columns {
			columns[i] = append(columns[i], chunksOf(table.Column(i))...)
		}
	}
	return pipeline.From(hold(s, array.NewTableFromSlice(schema, columns)))
}

// near returns values that differ little from a center, given in digits. Some are null.
func (s *suite) near(dtype arrow.DataType, center string, rows int) model {
	m, middle := s.model(dtype, rows), new(big.Int)
	middle.SetString(center, 10)
	for i, row := range m.rows {
		if value := new(big.Int).Add(middle, big.NewInt(s.Int64N(3))); row != nil && arrow.IsDecimal(dtype.ID()) {
			m.rows[i] = decimalRow(dtype, value)
		} else if row != nil {
			m.rows[i], _ = encode(dtype, exact().SetInt(value))
		}
	}
	return m
}

func TestVarianceIsAccurate(t *testing.T) {
	onEachBackend(t, func(s *suite) {
		// Few groups, runs of a group and scattered groups each take their own path.
		grouping := func() func(int) int {
			run, groups := sample.Pick(s.Source, 1, 1, 100), sample.Pick(s.Source, 3, 40)
			return func(row int) int { return row / run % groups }
		}
		for _, c := range []struct {
			dtype  arrow.DataType
			center string
		}{
			{float64Type, "1000000000"}, {float64Type, "1000000000000000"}, {float32Type, "16000000"}, {int64Type, "-1000000000000000000"},
			{arrow.PrimitiveTypes.Uint64, "9223372036854775807"}, {&arrow.Decimal32Type{Precision: 9, Scale: 2}, "999999990"},
			{decimal(20, 4), "1000000000000"}, {decimal(38, 10), "-10000000000000000000000000000000000000"},
		} {
			s.rounds(10, func() { s.hasVariances(s.near(c.dtype, c.center, s.Rows(2500)), grouping()) })
		}
		for _, dtype := range append(numberTypes[:9:9], decimal(38, 2)) {
			s.rounds(10, func() { s.hasVariances(s.model(dtype, s.length()), grouping()) })
		}
		s.rounds(10, func() {
			x := s.near(decimal(76, 0), "9"+strings.Repeat("0", 75), 50)
			x.rows = append(x.rows, s.near(x.dtype, "-9"+strings.Repeat("0", 75), 50).rows...)
			s.hasVariances(x, grouping())
		})
	})
}

func TestVarianceOfSeveralMorsels(t *testing.T) {
	s := &suite{T: t, Source: sample.New(t)}
	s.use(memory.DefaultAllocator)
	x := s.near(int64Type, "1000000000000000000", 1001)
	x.rows = slices.Repeat(x.rows, 270)
	s.hasVariances(x, func(row int) int { return row % 3000 })
	s.endRound()
}

func TestVarianceOfExtremeFloats(t *testing.T) {
	onEachBackend(t, func(s *suite) {
		s.rounds(100, func() {
			x := repeat(float64Type, nil, sample.Pick(s.Source, 0, 1, 2, 3, 45))
			for i := range x.rows {
				value := sample.Pick(s.Source, 1, math.MaxFloat64, math.MaxFloat64, -math.MaxFloat64)
				if s.IntN(2*len(x.rows)) == 0 {
					value = sample.Pick(s.Source, math.NaN(), math.Inf(1), math.Inf(-1))
				}
				x.rows[i] = floatRow(float64Type, value)
			}
			s.hasVariances(x, func(row int) int { return row % 15 })
		})
	})
}

func TestStoredPartialVariances(t *testing.T) {
	onEachBackend(t, func(s *suite) {
		merged := func(squares, rows string, origins arrow.Array) outcome {
			columns := []arrow.Array{s.json(float64Type, squares), s.json(int64Type, rows), origins, s.json(float64Type, "[5, 0, -5]")}
			var fields []arrow.Field
			for i, role := range []string{"variance", "rows", "origin", "offset"} {
				fields = append(fields, arrow.Field{Name: "v@volley1:" + role, Type: columns[i].DataType(), Nullable: true})
			}
			return s.collected(pipeline.From(hold(s, array.NewRecordBatch(arrow.NewSchema(fields, nil), columns, 3))).Merge())
		}
		origins := s.json(decimal(5, 1), `["1", "0", "4"]`) // of 1 and 2, of nothing, and of 4 and 3
		got := merged("[50, 0, 50]", "[2, 0, 2]", origins)
		if s.ok(got.err); math.Abs(floatOf(got.rows[0])-5.0/3) > 1e-15 {
			s.Errorf("got %v", floatOf(got.rows[0]))
		}
		for _, rows := range []string{"[2, -1, 2]", "[2, null, 2]", "[9000000000000000000, 0, 9000000000000000000]"} {
			s.fails(merged("[50, 0, 50]", rows, origins).err, arrow.ErrInvalid, "partial variance")
		}
		s.fails(merged("[50, 0, -1]", "[2, 0, 2]", origins).err, arrow.ErrInvalid, "partial variance")
		s.fails(merged("[50, 0, 50]", "[2, 0, 2]", s.json(text, `["1", "0", "4"]`)).err, arrow.ErrType, "utf8")
	})
}
