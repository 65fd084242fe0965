package cast

import (
	"encoding/binary"
	"fmt"
	"strconv"
	"time"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/bitutil"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/kernels"
	"github.com/volley/volley/kernels/text"
)

// A rowCast converts one valid row, as bytes, to a fixed-width value.
type rowCast func(dst, src []byte, round bool) types.Problem

// planValues plans the casts that involve text, decimals, float16 or a calendar.
func planValues(from, to arrow.DataType) (Plan, error) {
	source, target := types.InfoOf(from), types.InfoOf(to)
	var convert rowCast
	switch {
	case from.ID() == arrow.FLOAT16 && to.ID() == arrow.FLOAT32:
		convert = func(dst, src []byte, _ bool) types.Problem {
			types.Store(dst, kernels.FromFloat16(binary.LittleEndian.Uint16(src)))
			return types.Converts
		}
	case from.ID() == arrow.FLOAT16:
		return via(from, arrow.PrimitiveTypes.Float32, to)
	case to.ID() == arrow.FLOAT16 && source.Family == types.Numeric:
		convert = toFloat16(source.Kind)
	case to.ID() == arrow.FLOAT16 && source.Family == types.Decimal:
		convert = decimalToFloat16(from)
	case to.ID() == arrow.FLOAT16 && types.IsUTF8(from):
		convert = parseFloat16
	case to.ID() == arrow.FLOAT16:
		return via(from, arrow.PrimitiveTypes.Float64, to)
	case source.Family == types.String && target.Family == types.String:
		return planLayouts(from, to), nil
	case types.IsUTF8(to):
		return planFormat(from, to)
	case types.IsUTF8(from):
		convert = parserOf(to)
	case source.Family == types.Decimal || target.Family == types.Decimal:
		convert = DecimalCast(from, to)
	case from.ID() == arrow.TIMESTAMP && (target.Family == types.Instant || target.Family == types.TimeOfDay):
		zone, err := locationOf(from)
		if err != nil {
			return Plan{}, err
		}
		convert = localCast(source.Tick, zone, to)
	}
	if convert == nil {
		return Plan{}, cannotCast(from, to)
	}
	if to.ID() == arrow.BOOL {
		return ByRows(arrow.PrimitiveTypes.Uint8, to, convert).then(numberCast(to)), nil
	}
	return ByRows(to, to, convert), nil
}

// refuse returns the error for a row or, with NullOnError, makes the row null.
func refuse(out *exec.Output, col *exec.Column, row int, src []byte, why types.Problem, target arrow.DataType, options exec.CastOptions) error {
	if options.NullOnError {
		bitutil.ClearBit(out.Valid, row)
		return nil
	}
	return types.ErrorAt(row, "value %s %s %s", describe(col.Type, src), why, target)
}

// describe shows a row in an error.
func describe(dtype arrow.DataType, src []byte) string {
	const longest = 60
	if format, err := formatterOf(dtype); err == nil {
		if shown, why := format(nil, src); why == types.Converts {
			return string(shown)
		}
		return types.LoadNumber(types.InfoOf(dtype).Kind, src, 0).String()
	}
	if len(src) > longest {
		return strconv.Quote(string(src[:longest])) + "..."
	}
	return strconv.Quote(string(src))
}

// ByRows applies a rowCast. Errors name target, which a further step may lead to.
func ByRows(to, target arrow.DataType, convert rowCast) Plan {
	return Plan{to, func(c *exec.Context, col *exec.Column, options exec.CastOptions) (arrow.ArrayData, error) {
		_, width := data.LayoutOf(to)
		out, err := c.NewOutput(col.Rows, width, false)
		if err != nil {
			return nil, err
		}
		c.RowValidity(&out, col, options)
		err = c.EachMorsel(col.Rows, func(c *exec.Context, _, start, end int) error {
			var live []byte // null rows read as nil without it
			if options.NullOnError {
				live = exec.BitRange(out.Valid, start, end)
			}
			return RowPlan{to, target, convert}.ConvertRows(c, out.Values, col, live, start, end, options)
		})
		return c.Assemble(&out, to, nil), err
	}}
}

// A RowPlan is a cast to a fixed-width type that has no vector loop for all values.
type RowPlan struct {
	to, target arrow.DataType
	convert    rowCast
}

// PlanDecimals plans a cast between decimals and any numbers, and reports whether this is one.
func PlanDecimals(from, to arrow.DataType) (RowPlan, bool) {
	if target := types.InfoOf(to).Family; target != types.Decimal && (target != types.Numeric || types.InfoOf(from).Family != types.Decimal) {
		return RowPlan{}, false
	}
	convert := DecimalCast(from, to)
	return RowPlan{to, to, convert}, convert != nil
}

// ConvertRows converts rows [start, end), at most a morsel, to the same rows of all.
// live has those that may fail, or is nil if all may. NullOnError clears its bits.
func (p RowPlan) ConvertRows(c *exec.Context, all []byte, col *exec.Column, live []byte, start, end int, options exec.CastOptions) error {
	_, width := data.LayoutOf(p.to)
	fast := func(c *exec.Context, dst, _ []byte, start, end int) bool {
		return castWords(c, dst, col, start, end, p.target)
	}
	return c.ByFastPath(fast, all, nil, start, end, func(first, last int) error {
		rows, err := c.RowBytes(0, col, first, last)
		exec.KeepRows(rows, exec.Bitmap{Bytes: exec.BitRange(live, first-start, last-start)})
		values, width, convert, round := all[first*width:], width, p.convert, options.AllowRounding
		for i, src := range rows {
			dst := values[i*width:][:width]
			if src == nil {
				clear(dst)
			} else if why := convert(dst, src, round); why != types.Converts {
				clear(dst)
				if err := refuse(&exec.Output{Valid: live}, col, first+i-start, src, why, p.target, options); err != nil {
					return types.MoveError(err, func(row int) int { return start + row })
				}
			}
		}
		return err
	})
}

// storeInteger writes v as an integer kind, if it fits.
func storeInteger(dst []byte, kind kernels.Kind, v kernels.Int128) bool {
	value, order := types.Number{Integer: v}.Neighbour(kind)
	copy(dst, unsafe.Slice((*byte)(unsafe.Pointer(&value)), len(dst)))
	return order == 0
}

func locationOf(dtype arrow.DataType) (*time.Location, error) {
	zone, err := dtype.(*arrow.TimestampType).GetZone()
	if err != nil {
		return nil, fmt.Errorf("%w: %w", arrow.ErrInvalid, err)
	}
	return zone, nil
}

// splitTicks returns the seconds, rounded down, and the nanoseconds of a count of ticks.
func splitTicks(count, tick int64) (seconds, nanoseconds int64) {
	if tick >= int64(time.Second) {
		return count * (tick / int64(time.Second)), 0
	}
	perSecond := int64(time.Second) / tick
	below := count % perSecond >> 63
	return count/perSecond + below, (count%perSecond + perSecond&below) * tick
}

// offsetAt returns the seconds by which a zone is ahead of UTC, and whether the
// time is within the calendar's range.
func offsetAt(seconds int64, zone *time.Location) (offset int, ok bool) {
	if ok = seconds > -text.MaxSeconds && seconds < text.MaxSeconds; ok && zone != time.UTC {
		_, offset = time.Unix(seconds, 0).In(zone).Zone()
	}
	return offset, ok
}

// timeStorer returns a function that writes a time as a temporal type, rounding down.
func timeStorer(to arrow.DataType) func(dst []byte, t text.Time, round bool) types.Problem {
	info := types.InfoOf(to)
	grain := uint64(info.Tick)
	if to.ID() == arrow.DATE64 {
		grain = uint64(types.Day)
	}
	return func(dst []byte, t text.Time, round bool) types.Problem {
		count, exact := kernels.Widen(t.Seconds).Times(uint64(time.Second)).Add(kernels.Widen(t.Nanoseconds)).Over(grain)
		v, fits := count.Times(grain / uint64(info.Tick)).Int64()
		if len(dst) == 4 {
			types.Store(dst, int32(v))
			fits = fits && v == int64(int32(v))
		} else {
			types.Store(dst, v)
		}
		return problemOf(fits, round || exact && !t.Truncated)
	}
}

// localCast gives the date, or the time of day, that a timestamp has in its zone.
func localCast(tick int64, zone *time.Location, to arrow.DataType) rowCast {
	const daySeconds = types.Day / int64(time.Second)
	put, isClock := timeStorer(to), types.InfoOf(to).Family == types.TimeOfDay
	return func(dst, src []byte, round bool) types.Problem {
		seconds, nanoseconds := splitTicks(types.Load[int64](src), tick)
		offset, ok := offsetAt(seconds, zone)
		if seconds += int64(offset); !ok {
			return types.OutOfRange
		}
		if isClock {
			seconds = (seconds%daySeconds + daySeconds) % daySeconds
		}
		return put(dst, text.Time{Seconds: seconds, Nanoseconds: nanoseconds}, round)
	}
}
