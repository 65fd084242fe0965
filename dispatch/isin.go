package dispatch

import (
	"context"
	"fmt"
	"math"
	"math/big"
	"reflect"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/view"
	"github.com/volley/volley/kernels"
)

// IsIn implements volley.IsIn.
func IsIn(ctx context.Context, source data.Column, values ...any) (data.Column, error) {
	return do(ctx, "is in", func(c *call) (data.Column, error) {
		col, err := c.open(source)
		if err != nil {
			return nil, err
		}
		set, err := c.newValueSet(col.Type, values)
		if err != nil {
			return nil, err
		}
		for _, member := range c.columns[1:c.opened] {
			member.Chunked = false // the set's shape is not the result's
		}
		if err := c.onHost(col.Type); err != nil {
			return nil, err
		}
		if col.Type.ID() == arrow.DICTIONARY {
			return c.deliver(c.overDictionary(col, arrow.FixedWidthTypes.Boolean, func(values *column) (data.Column, error) { return set.test(c, values) }))
		}
		return c.deliver(set.test(c, col))
	})
}

// A valueSet holds its members as the bytes that equal rows have. One that no
// row can equal is left out.
type valueSet struct {
	of   operand // the rows' type
	keys map[string]struct{}
}

func (c *call) newValueSet(rows arrow.DataType, values []any) (*valueSet, error) {
	plain := decodedType(rows)
	set := &valueSet{of: operand{dtype: plain, typeInfo: infoOf(plain)}, keys: map[string]struct{}{}}
	if set.of.class == classOther {
		return nil, unsupported(rows)
	}
	return set, set.add(c, values)
}

func (s *valueSet) add(c *call, value any) error {
	if list := reflect.ValueOf(value); list.Kind() == reflect.Slice && list.Type().Elem().Kind() != reflect.Uint8 {
		for i := range list.Len() {
			if err := s.add(c, list.Index(i).Interface()); err != nil {
				return err
			}
		}
		return nil
	}
	member := new(operand)
	err := c.openOperand(member, value)
	if err == nil {
		err = c.decodeOperands(member, &s.of)
	}
	if err == nil {
		err = checkComparable(&s.of, member)
	}
	switch {
	case err != nil || member.null:
		return err
	case member.col == nil:
		s.addScalar(member)
		return nil
	}
	col := member.col
	if err := c.onHost(col.Type); err != nil {
		return fmt.Errorf("the set: %w", err)
	}
	member.col = nil
	return c.eachRows(col, 0, col.Rows, func(_ int, rows [][]byte) error {
		for _, row := range rows {
			if member.bytes = row; row == nil {
				continue
			}
			if member.hasKind() {
				member.value = loadNumber(member.kind, row, 0)
			} else if member.class == classBoolean {
				member.value = boolNumber(row[0] != 0)
			}
			s.addScalar(member)
		}
		return c.ctx.Err()
	})
}

func (s *valueSet) addScalar(original *operand) {
	member := *original
	switch s.of.class {
	case classText:
		s.keys[string(member.bytes)] = struct{}{}
	case classBoolean:
		s.keys[string(boolRows[bitOf(member.value != number{})])] = struct{}{}
	case classDecimal:
		member.spellLiteral()
		if value := member.rat(); value != nil && value.Mul(value, ratOf(big.NewInt(1), -scaleOf(s.of.dtype))).IsInt() {
			_, width := data.LayoutOf(s.of.dtype)
			digits, fits := kernels.Int256FromBig(value.Num())
			key := make([]byte, width)
			if digits.Store(key); fits && kernels.LoadInt256(key) == digits {
				s.keys[string(key)] = struct{}{}
			}
		}
	default:
		if member.class == classDecimal && !member.becomeNumber() {
			return
		}
		plan := comparisonPlan{op: Equal, left: &s.of, right: &member}
		if plan.fitScalar(); plan.op == Equal {
			cells := []cell{member.cell}
			if s.of.isFloat() && member.value.float64() == 0 {
				cells = []cell{0, byKind[s.of.kind].nearest(floatNumber(math.Copysign(0, -1)))}
			}
			for i := range cells {
				s.keys[string(view.Bytes(cells[i:])[:s.of.kind.Size()])] = struct{}{}
			}
		}
	}
}

// rat returns a numeric scalar's true value, or nil if it is not finite.
func (o *operand) rat() *big.Rat {
	switch {
	case o.class == classDecimal:
		return ratOf(kernels.LoadInt256(o.bytes).Big(), scaleOf(o.dtype))
	case o.value.isFloat:
		return new(big.Rat).SetFloat64(o.value.float)
	}
	return new(big.Rat).SetInt(o.value.integer.Big())
}

// becomeNumber restates a decimal scalar as an integer or a float, if one equals it.
func (o *operand) becomeNumber() bool {
	value := o.rat()
	if float, exact := value.Float64(); exact {
		o.value = floatNumber(float)
		return true
	}
	digits, fits := kernels.Int256FromBig(value.Num())
	whole, isNarrow := digits.Int128()
	o.value = number{integer: whole}
	return value.IsInt() && fits && isNarrow
}

func (s *valueSet) test(c *call, col *column) (data.Column, error) {
	col, err := c.decoded(col)
	if err != nil {
		return nil, err
	}
	out := c.newBitmapOutput(col.Rows, false)
	c.rowValidity(&out, col, CastOptions{})
	if err := c.eachTask(col.Rows, func(c *call, _, start, end int) error { return s.mark(c, out.values, col, start, end) }); err != nil {
		return nil, err
	}
	return c.finish(&out, arrow.FixedWidthTypes.Boolean), nil
}

// mark stores whether each of rows [start, end), at most a task, is in the set.
func (s *valueSet) mark(c *call, bitmap []byte, col *column, start, end int) error {
	if col.hasKind() && len(s.keys) <= fewKeys {
		s.compareEach(c, bitmap, col, start, end)
		return nil
	}
	return c.eachRows(col, start, end, func(first int, rows [][]byte) error {
		packRows(bitmap, first, len(rows), func(i int) bool { _, found := s.keys[string(rows[i])]; return found })
		return nil
	})
}

// fewKeys is the number up to which a vector comparison with each beats hashing.
const fewKeys = 32

func (s *valueSet) compareEach(c *call, bitmap []byte, col *column, start, end int) {
	blocks := make([][]byte, 0, fewKeys)
	for key := range s.keys {
		var value cell
		copy(value.bytes(), key)
		blocks = append(blocks, c.repeated(value, col.Width))
	}
	for p := c.pieces(start, end, staged, col, nil); p.next(); {
		dst, values := bitRange(bitmap, p.start, p.end), c.values(col, p.start, p.end)
		equal := c.scratch(len(dst))
		clear(dst)
		for _, block := range blocks {
			c.compareValues(equal, Equal, col.kind, values, block, p.end-p.start)
			bitmaps.or.pick(c)(dst, dst, equal)
		}
	}
}
