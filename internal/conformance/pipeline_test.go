package conformance

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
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

func (s *suite) newOracle() *oracle {
	o := &oracle{suite: s, plain: volley.WithBackend(s.Context(), dispatch.Go), forGPU: s.IntN(3) == 0 || s.device != nil && s.IntN(4) > 0}
	rows, types := s.Rows(sample.Pick(s.Source, 300, 300, 300, 3000, 20000)), slices.Concat(wordTypes, residentTypes)
	if !o.forGPU {
		types = slices.Concat(types, residentTypes, hostTypes)
	}
	for i := range 5 {
		dtype := sample.Pick(s.Source, types...)
		if i == 0 && o.forGPU {
			dtype = sample.Pick(s.Source, wordTypes[2], residentTypes[0], residentTypes[1])
		}
		o.names, o.columns = append(o.names, fmt.Sprint("c", i)), append(o.columns, o.drawColumn(dtype, rows))
	}
	return o
}

// sourceOf lays a batch out as itself, a table, a stream of short batches, or on the GPU.
func (o *oracle) sourceOf(batch arrow.RecordBatch) func() volley.Data {
	var parts []arrow.RecordBatch
	for start, longest := int64(0), sample.Pick(o.Source, 100, 5000, 15000); start < batch.NumRows(); {
		end := min(start+int64(o.IntN(longest)), batch.NumRows())
		parts, start = append(parts, batch.NewSlice(start, end)), end
	}
	switch choice := o.IntN(4); {
	case choice == 0:
		return func() volley.Data { return array.NewTableFromRecords(batch.Schema(), parts) }
	case choice == 1:
		return func() volley.Data {
			reader, err := array.NewRecordReader(batch.Schema(), parts)
			o.ok(err)
			return reader
		}
	case choice == 2 && o.device != nil && o.forGPU:
		resident, err := gpu.UploadBatch(o.ctx, batch)
		o.ok(err)
		hold(o.suite, resident)
		return func() volley.Data { return resident }
	}
	return func() volley.Data { return batch }
}

func TestRandomPipelines(t *testing.T) {
	onEachBackend(t, func(s *suite) {
		ran, agreed, onGPU := 0, 0, 0
		s.rounds(300, func() {
			o := s.newOracle()
			source := o.sourceOf(o.batch())
			// The same draws are made again for each pipeline, since a reader is read only once.
			seed, start := s.Uint64(), *o
			var want [][]cell
			build := func() *pipeline.Pipeline {
				*o = start
				o.suite = s.reseeded(seed)
				p := pipeline.From(source())
				for range o.IntN(5) {
					p = o.drawStage(p)
				}
				if want = nil; o.IntN(3) == 0 {
					want = o.cells()
					return p
				}
				if p, want = o.drawAggregate(p); o.IntN(4) == 0 {
					p = p.Partial().Merge()
				}
				return p
			}
			p := build()
			got, err := p.Collect(s.ctx)
			explained, explainErr := p.Explain(s.ctx)
			if s.ok(explainErr); err == nil {
				hold(s, got)
			}
			ran++
			if slices.ContainsFunc(explained.Steps[1:], func(step pipeline.Step) bool { return step.Backend == dispatch.CUDA && !step.IsTransfer }) {
				onGPU++
			}
			if o.err == nil {
				if agreed++; err == nil {
					err = o.check(got, want)
				}
			} else {
				err = o.checkSparedFault(build(), got, err)
			}
			if err != nil {
				s.Fatalf("%v\n%s\n%s", err, start.batch().Schema(), explained)
			}
		})
		if 2*agreed < ran || s.device != nil && 3*onGPU < ran {
			s.Errorf("of %d pipelines, only %d had an answer, and %d used the GPU", ran, agreed, onGPU)
		}
	})
}

// checkSparedFault is for a pipeline in which some row has no result. It fails only if
// it needs that row, and must do as it does on the portable backend.
func (o *oracle) checkSparedFault(again *pipeline.Pipeline, got arrow.Table, err error) error {
	want, wantErr := again.Collect(volley.WithThreads(o.plain, 1))
	explained, _ := again.Explain(o.plain)
	// How far a pipeline works ahead of a limit or a take depends on the backend.
	stopsEarly := slices.ContainsFunc(explained.Steps, func(step pipeline.Step) bool {
		return strings.HasPrefix(step.Stages[0], "limit") || strings.HasPrefix(step.Stages[0], "take")
	})
	switch {
	case err != nil && !errors.Is(err, arrow.ErrInvalid) && !stopsEarly:
		return err
	case (err == nil) != (wantErr == nil) && !stopsEarly:
		return fmt.Errorf("got error %v, but %v on the portable backend", err, wantErr) //nolint:errorlint // either may be nil
	case err != nil || wantErr != nil:
		return nil
	}
	cells := make([][]cell, want.NumCols())
	for i := range cells {
		col := want.Column(i)
		for _, text := range o.textsOf(col) {
			if col.Name()[0] == 'a' && col.DataType().ID() == arrow.FLOAT64 {
				text = "" // a sum's last bits may differ
			}
			cells[i] = append(cells[i], cell{text: text})
		}
	}
	return o.check(got, cells)
}

// reseeded returns a suite whose draws can be repeated. It holds nothing of its own.
func (s *suite) reseeded(seed uint64) *suite {
	again := *s
	again.Source = sample.Source{Rand: rand.New(rand.NewPCG(seed, 0))}
	return &again
}

// Every group here has the same values, so any two whose probes meet must be told apart by their nulls.
func TestKeysThatDifferOnlyInTheirNulls(t *testing.T) {
	onEachBackend(t, func(s *suite) {
		const keys, groups = 10, 1 << 10
		var fields []arrow.Field
		var columns []arrow.Array
		var names []string
		for key := range keys {
			m := model{int32Type, make([][]byte, 2*groups)}
			for row := range m.rows {
				if row>>key&1 == 0 {
					m.rows[row] = make([]byte, 4)
				}
			}
			names = append(names, fmt.Sprint("k", key))
			fields, columns = append(fields, arrow.Field{Name: names[key], Type: int32Type, Nullable: true}), append(columns, s.array(m))
		}
		batch := hold(s, array.NewRecordBatch(arrow.NewSchema(fields, nil), columns, 2*groups))
		table, err := pipeline.From(batch).GroupBy(pipeline.Cols(names...)...).Aggregate(pipeline.CountRows()).Collect(s.ctx)
		if s.ok(err); hold(s, table).NumRows() != groups {
			s.Fatalf("there are %d groups, not %d", table.NumRows(), groups)
		}
	})
}

func TestSortedKeysGiveTheGroupsOfScatteredOnes(t *testing.T) {
	onEachBackend(t, func(s *suite) {
		const groups, each = 97, 150
		sorted, scattered := make([]int64, groups*each), make([]int64, groups*each)
		for row := range sorted {
			sorted[row], scattered[row] = int64(row/each), int64(row%groups*each+row/groups)
		}
		small := s.hostColumn(s.model(arrow.PrimitiveTypes.Int16, len(sorted)))
		for _, dtype := range []arrow.DataType{int32Type, float64Type, decimal(9, 2), text} {
			values, err := volley.Cast(s.ctx, small, dtype)
			s.ok(err)
			schema := arrow.NewSchema([]arrow.Field{{Name: "k", Type: int64Type}, {Name: "x", Type: dtype, Nullable: true}}, nil)
			table := hold(s, array.NewTableFromSlice(schema, [][]arrow.Array{{int64Array(sorted)}, chunksOf(hold(s, values))}))
			aggregates := "min(x), max(x), count(x), count()"
			if dtype != text {
				aggregates += ", sum(x)"
			}
			var results [2]arrow.Table
			for i, p := range []*pipeline.Pipeline{pipeline.From(table), pipeline.From(table).Take(int64Array(scattered))} {
				results[i], err = p.GroupBy(pipeline.Col("k")).Aggregate(pipeline.ParseList(aggregates)...).Collect(s.ctx)
				s.ok(err)
				hold(s, results[i])
			}
			for i := range int(results[0].NumCols()) {
				if got, want := results[0].Column(i), results[1].Column(i); got.Len() != groups || !array.ChunkedEqual(got.Data(), want.Data()) {
					s.Fatalf("%s of %s is %v, want %v", got.Name(), dtype, got.Data().Chunks(), want.Data().Chunks())
				}
			}
		}
	})
}
