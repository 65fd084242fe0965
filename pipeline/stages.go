package pipeline

import (
	"errors"
	"fmt"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/program"
)

// readWhile reads a stream until visit has had enough.
func readWhile(in stream, visit func(program.Batch) (more bool, err error)) error {
	enough := errors.New("enough rows") // a new one, since a later step may also stop
	err := in(func(b program.Batch) error {
		more, err := visit(b)
		if err == nil && !more {
			return enough
		}
		return err
	})
	if errors.Is(err, enough) {
		return nil
	}
	return err
}

func (pl *planner) limit(rows int64) error {
	if rows < 0 {
		return data.Invalid("%d is negative", rows)
	}
	pl.add(limitStep, []string{fmt.Sprint("limit ", rows)}, func(_ *run, _ *step, in stream) stream {
		return func(emit func(program.Batch) error) error {
			left := rows
			if left == 0 {
				return nil
			}
			return readWhile(in, func(b program.Batch) (bool, error) {
				first, err := b.Slice(0, int(min(left, int64(b.Rows))))
				left -= int64(first.Rows)
				return left > 0, handOn(emit, first, err)
			})
		}
	})
	return nil
}

func (pl *planner) mapBatches(schema *arrow.Schema, f MapFunc) error {
	if f == nil {
		return data.Invalid("the function is nil")
	}
	given := arrow.NewSchema(pl.fields(), &pl.metadata)
	s := pl.add(mapStep, []string{"map"}, func(r *run, s *step, in stream) stream {
		call := func(batch arrow.RecordBatch) (result arrow.RecordBatch, err error) {
			defer s.since(time.Now())
			if err := recovering(func() error { result, err = f(r.ctx, batch); return err }); err != nil {
				return result, fmt.Errorf("map: %w", err)
			}
			return result, nil
		}
		return func(emit func(program.Batch) error) error {
			return in(func(b program.Batch) error {
				batch, err := r.recordOf(given, b)
				if err != nil {
					return err
				}
				defer batch.Release()
				result, err := call(batch)
				if data.IsNil(result) {
					return err
				}
				if result != batch {
					defer result.Release()
				}
				if err != nil {
					return err
				}
				return emitColumns(r, result, s.out, s.gives, emit)
			})
		}
	})
	if schema != nil {
		s.out, pl.metadata = schema.Fields(), schema.Metadata()
	}
	return nil
}
