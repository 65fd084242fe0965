package conformance

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/extensions"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/arrow/scalar"

	"github.com/volley/volley"
	"github.com/volley/volley/internal/race"
	"github.com/volley/volley/internal/sample"
	"github.com/volley/volley/pipeline"
)

// selected returns an expression of some columns, which are named c0, c1 and so on.
func (s *suite) selected(expression string, columns ...any) (volley.Column, error) {
	table, err := pipeline.From(s.tableOf(columns, func(int, string) {})).Select(pipeline.Parse(expression)).Collect(s.ctx)
	if err != nil {
		return nil, err
	}
	hold(s, table).Column(0).Retain()
	return table.Column(0), nil
}

func TestIfElseCopiesTheChosenRow(t *testing.T) {
	onEachBackend(t, func(s *suite) {
		for _, dtype := range slices.Concat(booleanAndNumber, []arrow.DataType{
			decimal(22, 2), decimal(50, 3), text, largeText, textView, &arrow.FixedSizeBinaryType{ByteWidth: 3}, &arrow.FixedSizeBinaryType{ByteWidth: 16},
			arrow.FixedWidthTypes.Date32, arrow.FixedWidthTypes.MonthDayNanoInterval, extensions.NewUUIDType(),
		}) {
			s.rounds(30, func() {
				rows := 1 + s.length()
				condition, want := s.model(boolean, rows), repeat(dtype, nil, rows)
				operands := []any{s.hostColumn(condition)}
				for _, truth := range []byte{1, 0} {
					var side model
					if _, isText := dtype.(arrow.BinaryDataType); isText {
						side = s.drawn(dtype, rows, true)
					} else {
						side = s.model(dtype, rows)
					}
					if operands = append(operands, s.hostColumn(side)); s.IntN(3) == 0 {
						operands[2-truth], side = s.scalar(dtype, side.rows[0]), repeat(dtype, side.rows[0], rows)
					}
					for i, row := range condition.rows {
						if row != nil && row[0] == truth {
							want.rows[i] = side.rows[i]
						}
					}
				}
				got, err := volley.Call(s.ctx, "if_else", operands...)
				s.expect(expectation{model: want}, nil, got, err)

				table := s.tableOf(operands, func(i int, name string) { operands[i] = pipeline.Col(name) })
				fused := s.collected(pipeline.From(table).Filter(pipeline.Parse("c0 != nil")).Select(pipeline.Call("if_else", operands...)))
				for i := rows - 1; i >= 0; i-- {
					if condition.rows[i] == nil {
						want.rows = slices.Delete(want.rows, i, i+1)
					}
				}
				if difference := fused.differenceFrom(outcome{model: want}, 0); difference != "" {
					s.Errorf("fused: %s", difference)
				}
			})
		}
	})
}

func TestIfElseFindsATypeForBothSides(t *testing.T) {
	onEachBackend(t, func(s *suite) {
		types, binary, pair := arrow.FixedWidthTypes, arrow.BinaryTypes.Binary, &arrow.FixedSizeBinaryType{ByteWidth: 2}
		list, noon := arrow.ListOf(int8Type), time.Date(1500, 1, 1, 12, 0, 0, 0, time.UTC)
		first := func(col arrow.Array) scalar.Scalar {
			value, err := scalar.GetScalar(col, 0)
			s.ok(err)
			return value
		}
		column := func(dtype arrow.DataType, row string) arrow.Array { return s.json(dtype, many(row, 3)) }
		condition := s.json(boolean, "[true, false, null]")
		for _, c := range []struct {
			a, b  any
			dtype arrow.DataType // nil if there is none
			want  string
		}{
			{column(int8Type, "1"), 100, int8Type, "1, 100"},
			{1000, column(int8Type, "1"), int64Type, "1000, 1"},
			{column(int32Type, "1"), 0.5, float64Type, "1, 0.5"},
			{column(float32Type, "1"), 0.1, float32Type, "1, 0.1"},
			{column(int8Type, "-1"), column(arrow.PrimitiveTypes.Uint8, "255"), arrow.PrimitiveTypes.Int16, "-1, 255"},
			{1, 2.5, float64Type, "1, 2.5"},
			{nil, true, boolean, "null, true"},
			{nil, scalar.ScalarNull, arrow.Null, "null, null"},
			{column(arrow.Null, "null"), "x", text, `null, "x"`},
			{column(decimal(5, 2), `"1.25"`), column(decimal(6, 0), `"7"`), decimal(8, 2), `"1.25", "7"`},
			{column(decimal(5, 2), `"1.25"`), 0.125, decimal(6, 3), `"1.25", "0.125"`},
			{0, column(&arrow.Decimal32Type{Precision: 5, Scale: 2}, `"1.25"`), &arrow.Decimal32Type{Precision: 5, Scale: 2}, `"0", "1.25"`},
			{column(int64Type, "-3"), column(decimal(38, 30), `"0.5"`), decimal(49, 30), `"-3", "0.5"`},
			{column(decimal(5, 2), `"1.25"`), column(float32Type, "2"), float64Type, "1.25, 2"},
			{column(types.Duration_s, "1"), time.Minute, types.Duration_s, "1, 60"},
			{column(types.Duration_s, "1"), column(types.Duration_ms, "1"), types.Duration_ms, "1000, 1"},
			{column(types.Time32s, "1"), column(types.Time64us, "1"), types.Time64us, "1000000, 1"},
			{column(types.Date32, "1"), column(types.Date64, "0"), types.Date64, "86400000, 0"},
			{column(types.Date32, "1"), column(timestamp(arrow.Second, ""), "5"), timestamp(arrow.Second, ""), "86400, 5"},
			{column(timestamp(arrow.Second, "Asia/Tokyo"), "5"), noon, timestamp(arrow.Second, "Asia/Tokyo"), `5, "1500-01-01T12:00:00Z"`},
			{column(text, `"a"`), column(largeText, `"b"`), largeText, `"a", "b"`},
			{column(textView, `"a"`), "longer than a view holds", textView, `"a", "longer than a view holds"`},
			{column(text, `"a"`), "\xff", binary, `"YQ==", "/w=="`},
			{column(pair, `"YWI="`), []byte("cd"), pair, `"YWI=", "Y2Q="`},
			{column(pair, `"YWI="`), "c", binary, `"YWI=", "Yw=="`},
			{column(dictionaryOf(pair), `"YWI="`), column(pair, `"Y2Q="`), pair, `"YWI=", "Y2Q="`},
			{column(dictionaryOf(text), `"a"`), column(dictionaryOf(text), `"b"`), text, `"a", "b"`},
			{column(list, "[1, 2]"), column(list, "[]"), list, "[1, 2], []"},
			{nil, column(list, "[3]"), list, "null, [3]"},
			{first(column(arrow.LargeListOf(text), `["a"]`)), column(arrow.LargeListOf(text), "null"), arrow.LargeListOf(text), `["a"], null`},
			{column(structOf("x", text), `{"x": "a"}`), first(column(structOf("x", text), `{"x": "b"}`)), structOf("x", text), `{"x": "a"}, {"x": "b"}`},
			{a: column(list, "[1]"), b: column(arrow.ListOf(text), "[]")},
			{a: column(text, `"1"`), b: 1},
			{a: true, b: 1},
			{a: column(timestamp(arrow.Second, "UTC"), "1"), b: column(timestamp(arrow.Second, ""), "1")},
			{a: column(timestamp(arrow.Second, "UTC"), "1"), b: column(timestamp(arrow.Second, "Asia/Tokyo"), "1")},
		} {
			check := func(_ volley.Column, err error) { s.fails(err, arrow.ErrType) }
			if c.dtype != nil {
				check = s.gives(c.dtype, "["+c.want+", null]")
			}
			check(volley.IfElse(s.ctx, condition, c.a, c.b))
			operands := []any{condition, c.a, c.b}
			table := s.tableOf(operands, func(i int, name string) { operands[i] = pipeline.Col(name) })
			fused, err := pipeline.From(table).Select(pipeline.Call("if_else", pipeline.Parse("!!c0"), operands[1], operands[2])).Collect(s.ctx)
			if err != nil {
				check(nil, err)
			} else {
				check(fused.Column(0), nil)
			}
		}
		s.fails(errorOf(volley.IfElse(s.ctx, column(int8Type, "1"), 1, 2)), arrow.ErrType, "condition")
	})
}

func TestIfElseOnEveryLayout(t *testing.T) {
	s := &suite{T: t, Source: sample.New(t)}
	s.use(memory.DefaultAllocator)
	for _, path := range sample.PublicFiles(t, "arrow/*.arrow*") {
		for _, a := range columnsOf(t, path) {
			if !arrow.IsNested(a.DataType().ID()) && a.DataType().ID() != arrow.EXTENSION || a.DataType().ID() == arrow.RUN_END_ENCODED {
				continue
			}
			b, err := volley.Take(s.ctx, a, s.randomRows(a.Len(), a.Len(), false))
			s.ok(err)
			condition, sides := s.model(boolean, a.Len()), [...][]arrow.Array{s.rowsOf(hold(s, b)), s.rowsOf(a)}
			want := make([]arrow.Array, a.Len())
			for i, row := range condition.rows {
				if row != nil {
					want[i] = sides[row[0]][i]
				}
			}
			got, err := volley.IfElse(s.ctx, s.hostColumn(condition), a, b)
			s.ok(err)
			s.hasRows(hold(s, got), nil, a.DataType(), want)
			got, err = s.selected("if_else(!!c0, c1, c2)", s.hostColumn(condition), a, b)
			s.ok(err)
			s.hasRows(hold(s, got), nil, a.DataType(), want)
			s.endRound()
		}
	}
}

func TestOnlyTheChosenSideFails(t *testing.T) {
	onEachBackend(t, func(s *suite) {
		condition, x := s.json(boolean, "[true, false, null]"), s.json(int64Type, "[2, 0, 0]")
		s.gives(int64Type, "[3, -1, null]")(s.selected("if_else(c0, divide(6, c1), -1)", condition, x))
		s.gives(int64Type, "[3, -1, null]")(s.selected("if_else(!c0, -1, divide(6, c1))", condition, x))
		s.gives(int64Type, "[3, 7, 0]")(s.selected("if_else(c0 == nil, 0, if_else(c1 == 0, 7, divide(6, c1)))", condition, x))
		s.gives(int64Type, "[2, 0, 0]")(s.selected("if_else(c1 >= 0, c1, divide(1, 0))", condition, x))
		s.fails(errorOf(s.selected("if_else(c0, c1, divide(1, 0))", condition, x)), arrow.ErrInvalid, "row 1: 1 / 0")
		s.fails(errorOf(s.selected("if_else(c0, 1, divide(6, c1))", condition, x)), arrow.ErrInvalid, "row 1: 6 / 0")
		s.gives(int64Type, "[12, 0, 12]")(s.selected(`if_else(c0 != "n/a", int64(c0), 0)`, s.json(dictionaryOf(text), `["12", "n/a", "12"]`)))

		s.gives(int64Type, "[3, 2, 2]")(s.selected("if_else(c1 != 0, divide(6, c1), if_else(c1 > 0, divide(6, c1), 2))", condition, x))
		named := s.collected(pipeline.From(s.tableOf([]any{x}, func(int, string) {})).With(pipeline.Parse("divide(6, c0)").As("y")).Select(pipeline.Parse("if_else(c0 == 0, 0, y)")))
		s.ok(named.err)
		s.equal(s.json(int64Type, "[3, 0, 0]"), named.model)

		huge := s.array(repeat(arrow.PrimitiveTypes.Uint64, slices.Repeat([]byte{0xFF}, 8), 3))
		never := s.json(boolean, "[false, false, null]")
		for _, unfit := range []any{huge, uint64(math.MaxUint64)} {
			s.gives(int64Type, "[2, 0, null]")(volley.IfElse(s.ctx, never, unfit, x))
			s.fails(errorOf(volley.IfElse(s.ctx, condition, x, unfit)), arrow.ErrInvalid, "18446744073709551615")
		}
		s.gives(int64Type, "[2, 0, null]")(s.selected("if_else(c0, c1, c2)", never, huge, x))
		s.fails(errorOf(volley.IfElse(s.ctx, condition, s.json(timestamp(arrow.Nanosecond, "UTC"), "[1, 2, 3]"), time.Time{})), arrow.ErrInvalid, "out of range")
	})
}

func TestChosenStringsServeEveryStage(t *testing.T) {
	onEachBackend(t, func(s *suite) {
		for _, dtype := range []arrow.DataType{text, largeText, textView, dictionaryOf(text)} {
			from := pipeline.From(s.tableOf([]any{s.json(boolean, many("true, false, true, null", 5000)), s.json(dtype, many(`"1", "2", "30", "4"`, 5000))}, func(int, string) {})).
				With(pipeline.Parse(`if_else(c0, c1, "7")`).As("y"))
			for want, p := range map[string]*pipeline.Pipeline{
				"[10000]":                  from.Filter(pipeline.Parse(`y == "30" || y > "4"`)).Aggregate(pipeline.CountRows()),
				"[5000]":                   from.Filter(pipeline.Parse(`in(y, "7", "8")`)).Aggregate(pipeline.CountRows()),
				"[190000]":                 from.Aggregate(pipeline.Parse("sum(int64(y))")),
				"[7]":                      from.Aggregate(pipeline.Parse("int64(max(y))")),
				"[1, 7, 30, null]":         from.GroupBy(pipeline.Col("y")).Aggregate().Select(pipeline.Parse("int64(y)")),
				"[1, 0, 30, null, 1]":      from.Select(pipeline.Parse(`if_else(y != "7", y, "0")`).As("z")).Limit(5).Select(pipeline.Parse("int64(z)")),
				"[5000, 5000, 5000, 5000]": from.GroupBy(pipeline.Cols("y", "c0")...).Aggregate(pipeline.CountRows().As("n")).Select(pipeline.Col("n")),
			} {
				got := s.collected(p)
				s.ok(got.err)
				s.equal(s.json(int64Type, want), got.model)
			}
		}
	})
}

func TestFusedIfElseAllocatesNothingForASpan(t *testing.T) {
	if race.Enabled {
		sample.NotApplicable(t, "the race detector empties pools")
	}
	s := &suite{T: t, ctx: volley.WithThreads(t.Context(), 1)}
	allocations := func(expression string, spans int) float64 {
		column := func(dtype arrow.DataType, rows string) any { return s.json(dtype, many(rows, spans*4096)) }
		table := s.tableOf([]any{column(boolean, "true, null"), column(int8Type, "1, 2"), column(decimal(9, 2), `"1.5", null`), column(text, `"a", "b"`)}, func(int, string) {})
		p := pipeline.From(table).Aggregate(pipeline.Parse("count(if_else(c0, " + expression + "))"))
		return sample.Allocations(3, func() { s.ok(s.collected(p).err) })
	}
	for sides := range strings.SplitSeq(`c1, 0.5; c1, c2; c3, "x"`, ";") {
		if few, more := allocations(sides, 1), allocations(sides, 8); more >= few+7 {
			t.Errorf("%s: %v allocations for 1 span, and %v for 8", sides, few, more)
		}
	}
}
