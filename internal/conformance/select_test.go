package conformance

import (
	"fmt"
	"math/big"
	"slices"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/extensions"

	"github.com/volley/volley"
	"github.com/volley/volley/internal/sample"
)

var fixedWidthTypes = slices.Concat(booleanAndNumber, temporalFamilies[0], temporalFamilies[1], []arrow.DataType{
	boolean, arrow.FixedWidthTypes.Float16, arrow.FixedWidthTypes.Duration_ms,
	arrow.FixedWidthTypes.MonthInterval, arrow.FixedWidthTypes.DayTimeInterval, arrow.FixedWidthTypes.MonthDayNanoInterval,
	&arrow.Decimal32Type{Precision: 9}, &arrow.Decimal64Type{Precision: 18},
	&arrow.Decimal128Type{Precision: 38, Scale: 2}, &arrow.Decimal256Type{Precision: 76},
	&arrow.FixedSizeBinaryType{ByteWidth: 3}, &arrow.FixedSizeBinaryType{ByteWidth: 70}, extensions.NewUUIDType(),
})

func filtered(m, mask model, keepNulls bool) model {
	want := model{dtype: m.dtype}
	for i, keep := range mask.rows {
		if keep == nil && keepNulls {
			want.rows = append(want.rows, nil)
		} else if keep != nil && keep[0] != 0 {
			want.rows = append(want.rows, m.rows[i])
		}
	}
	return want
}

func taken(m, indices model) expectation {
	want := expectation{model: model{dtype: m.dtype}}
	for _, row := range indices.rows {
		if row == nil {
			want.add(nil, true)
		} else if index, _ := decode(indices.dtype, row).Int64(); index >= 0 && index < int64(len(m.rows)) {
			want.add(m.rows[index], true)
		} else {
			want.add(nil, false)
		}
	}
	return want
}

// indices draws row numbers below limit; with stray, one may be out of range.
func (s *suite) indices(dtype arrow.DataType, rows, limit int, stray bool) model {
	m := s.model(dtype, rows)
	reach := min(uint64(limit), 1<<min(kindOf(dtype).MagnitudeBits(), 62))
	for i := range m.rows {
		if reach == 0 {
			m.rows[i] = nil
		} else if m.rows[i] != nil {
			m.rows[i], _ = encode(dtype, exact().SetUint64(s.Uint64N(reach)))
		}
	}
	if stray && rows > 0 {
		justPast, _ := encode(dtype, big.NewFloat(float64(limit)))
		m.rows[s.IntN(rows)] = sample.Pick(s.Source, justPast, s.Hard(kindOf(dtype)))
	}
	return m
}

func (s *suite) sameKind(got, source any) {
	s.Helper()
	if fmt.Sprintf("%T", got) != fmt.Sprintf("%T", source) {
		s.Fatalf("a %T gave a %T", source, got)
	}
}

func (s *suite) checkFilter(m, mask model) {
	s.Helper()
	keepNulls := s.IntN(3) == 0
	var opts []volley.FilterOption
	if keepNulls {
		opts = append(opts, volley.KeepNulls())
	}
	col := s.column(m)
	got, err := volley.Filter(s.ctx, col, s.column(mask), opts...)
	s.expect(expectation{model: filtered(m, mask, keepNulls)}, nil, got, err)
	s.sameKind(got, col)
}

func TestFilter(t *testing.T) {
	onEachBackend(t, func(s *suite) {
		s.rounds(1500, func() {
			rows := s.length()
			s.checkFilter(s.model(sample.Pick(s.Source, fixedWidthTypes...), rows), s.model(boolean, rows))
		})
	})
}

func (s *suite) checkTake(m, indices model) {
	s.Helper()
	col := s.column(m)
	got, err := volley.Take(s.ctx, col, s.column(indices))
	if s.expect(taken(m, indices), arrow.ErrIndex, got, err); err == nil {
		s.sameKind(got, col)
	}
}

func TestTake(t *testing.T) {
	onEachBackend(t, func(s *suite) {
		s.rounds(1500, func() {
			m := s.model(sample.Pick(s.Source, fixedWidthTypes...), s.length())
			s.checkTake(m, s.indices(sample.Pick(s.Source, numberTypes[:8]...), s.length(), len(m.rows), s.IntN(5) == 0))
		})
	})
}

func TestBatchesAndTables(t *testing.T) {
	onEachBackend(t, func(s *suite) {
		s.rounds(150, func() {
			rows, spare := s.length(), sample.Pick(s.Source, 0, 0, 9) // columns may be longer than their batch
			var models []model
			var fields []arrow.Field
			var arrays []arrow.Array
			var columns []arrow.Column
			for i := range s.IntN(5) {
				m := s.model(sample.Pick(s.Source, fixedWidthTypes...), rows+spare)
				models = append(models, model{m.dtype, m.rows[:rows]})
				fields = append(fields, arrow.Field{Name: fmt.Sprint("c", i), Type: m.dtype, Nullable: true})
				arrays = append(arrays, s.array(m))
				columns = append(columns, *hold(s, arrow.NewColumn(fields[i], s.chunked(m))))
			}
			metadata := arrow.NewMetadata([]string{"origin"}, []string{"test"})
			schema := arrow.NewSchema(fields, &metadata)
			batch := hold(s, array.NewRecordBatchWithMetadata(schema, arrays, int64(rows), metadata))
			table := hold(s, array.NewTable(schema, columns, int64(rows)))

			check := func(batch arrow.RecordBatch, table arrow.Table, want func(model) model) {
				rows := int64(len(want(repeat(boolean, nil, rows)).rows))
				if batch.NumRows() != rows || table.NumRows() != rows || batch.Schema() != schema || table.Schema() != schema {
					s.Fatalf("got %d and %d rows, want %d with the same schema", batch.NumRows(), table.NumRows(), rows)
				}
				if !batch.(arrow.RecordBatchWithMetadata).Metadata().Equal(metadata) {
					s.Fatal("the batch lost its metadata")
				}
				for i, m := range models {
					s.equal(batch.Column(i), want(m))
					s.equal(table.Column(i), want(m))
				}
			}

			mask := s.model(boolean, rows)
			keptBatch, err := volley.Filter(s.ctx, batch, s.column(mask))
			s.ok(err)
			keptTable, err := volley.Filter(s.ctx, table, s.column(mask))
			s.ok(err)
			check(hold(s, keptBatch), hold(s, keptTable), func(m model) model { return filtered(m, mask, false) })

			indices := s.indices(arrow.PrimitiveTypes.Int32, s.length(), rows, false)
			takenBatch, err := volley.Take(s.ctx, batch, s.column(indices))
			s.ok(err)
			takenTable, err := volley.Take(s.ctx, table, s.column(indices))
			s.ok(err)
			check(hold(s, takenBatch), hold(s, takenTable), func(m model) model { return taken(m, indices).model })

			past := s.json(int64Type, fmt.Sprintf("[null, %d]", rows))
			s.fails(errorOf(volley.Take(s.ctx, batch, past)), arrow.ErrIndex, "row 1:")
			s.fails(errorOf(volley.Take(s.ctx, table, past)), arrow.ErrIndex, "row 1:")
		})
	})
}

func TestATableWhoseOnlyNullsLiePastItsLastRow(t *testing.T) {
	onEachBackend(t, func(s *suite) {
		field := arrow.Field{Name: "x", Type: int64Type, Nullable: true}
		chunks := hold(s, arrow.NewChunked(int64Type, []arrow.Array{s.json(int64Type, "[1, 2]"), s.json(int64Type, "[null]")}))
		table := hold(s, array.NewTable(arrow.NewSchema([]arrow.Field{field}, nil), []arrow.Column{*hold(s, arrow.NewColumn(field, chunks))}, 2))
		got, err := volley.Take(s.ctx, table, s.json(int32Type, many("1", 64)))
		s.ok(err)
		s.equal(hold(s, got).Column(0), read(s.json(int64Type, many("2", 64))))
	})
}
