package cast

import (
	"strconv"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/kernels"
	"github.com/volley/volley/kernels/text"
)

// A formatter appends one valid row as text.
type formatter func(dst, src []byte) ([]byte, types.Problem)

// spellings holds each kind's way to and from text.
var spellings = [kernels.KindCount]spelling{
	intSpelling[int8](), intSpelling[int16](), intSpelling[int32](), intSpelling[int64](),
	intSpelling[uint8](), intSpelling[uint16](), intSpelling[uint32](), intSpelling[uint64](),
	floatSpelling[float32](), floatSpelling[float64](),
}

type spelling struct {
	parse  rowCast
	format formatter
}

func intSpelling[T kernels.Integer]() spelling {
	return spelling{func(dst, src []byte, _ bool) types.Problem {
		v, ok := text.ParseInt[T](src)
		if types.Store(dst, v); !ok {
			return types.Unparsable
		}
		return types.Converts
	}, func(dst, src []byte) ([]byte, types.Problem) {
		return text.AppendInt(dst, types.Load[T](src)), types.Converts
	}}
}

func floatSpelling[T kernels.Float]() spelling {
	return spelling{func(dst, src []byte, _ bool) types.Problem {
		v, ok := text.ParseFloat[T](src)
		if types.Store(dst, v); !ok {
			return types.Unparsable
		}
		return types.Converts
	}, func(dst, src []byte) ([]byte, types.Problem) {
		return text.AppendFloat(dst, types.Load[T](src)), types.Converts
	}}
}

// parserOf returns nil for a type that text cannot become.
func parserOf(to arrow.DataType) rowCast {
	switch info := types.InfoOf(to); info.Family {
	case types.Numeric, types.Duration:
		return spellings[info.Kind].parse
	case types.Boolean:
		return func(dst, src []byte, _ bool) types.Problem {
			v, ok := text.ParseBool(src)
			if dst[0] = byte(types.BitOf(v)); !ok {
				return types.Unparsable
			}
			return types.Converts
		}
	case types.Decimal:
		put := decimalStorer(to)
		return func(dst, src []byte, round bool) types.Problem {
			d, ok := text.ParseDecimal(src)
			if !ok {
				return types.Unparsable
			}
			return put(dst, d, round)
		}
	case types.Instant, types.TimeOfDay:
		return timeParser(to, info)
	}
	return nil
}

func timeParser(to arrow.DataType, info types.Info) rowCast {
	parse, put, zoned := text.ParseTimestamp, timeStorer(to), types.ZoneOf(to) != ""
	if info.Family == types.TimeOfDay {
		parse = text.ParseClock
	}
	return func(dst, src []byte, round bool) types.Problem {
		switch t, ok := parse(src); {
		case !ok:
			return types.Unparsable
		case zoned && !t.HasOffset:
			return "has no offset from UTC, so it names no instant for"
		case !zoned && t.HasOffset:
			return "has an offset from UTC, but there is no time zone in"
		default:
			return put(dst, t, round)
		}
	}
}

func formatterOf(from arrow.DataType) (formatter, error) {
	switch info := types.InfoOf(from); info.Family {
	case types.Numeric, types.Duration:
		return spellings[info.Kind].format, nil
	case types.Boolean:
		return func(dst, src []byte) ([]byte, types.Problem) {
			return strconv.AppendBool(dst, src[0] != 0), types.Converts
		}, nil
	case types.Decimal:
		scale := types.ScaleOf(from)
		return func(dst, src []byte) ([]byte, types.Problem) {
			return text.AppendDecimal(dst, text.Decimal{Digits: kernels.LoadInt256(src), Scale: scale}), types.Converts
		}, nil
	case types.Instant, types.TimeOfDay:
		return timeFormatter(from, info)
	}
	return nil, cannotCast(from, arrow.BinaryTypes.String)
}

func timeFormatter(from arrow.DataType, info types.Info) (_ formatter, err error) {
	zone, isTimestamp, zoned := time.UTC, from.ID() == arrow.TIMESTAMP, types.ZoneOf(from) != ""
	if isTimestamp {
		zone, err = locationOf(from)
	}
	digits := 3 * int(types.UnitOf(info.Tick))
	return func(dst, src []byte) ([]byte, types.Problem) {
		count := int64(types.Load[int32](src))
		if len(src) == 8 {
			count = types.Load[int64](src)
		}
		seconds, nanoseconds := splitTicks(count, info.Tick)
		offset, ok := offsetAt(seconds, zone)
		if offset%60 != 0 { // ISO 8601 has no such offset, so local mean times are written in UTC
			offset = 0
		}
		switch seconds += int64(offset); {
		case !ok, info.Family == types.TimeOfDay && (count < 0 || count >= types.Day/info.Tick):
			return dst, types.OutOfRange
		case info.Family == types.TimeOfDay:
			return text.AppendClock(dst, seconds, nanoseconds/info.Tick, digits), types.Converts
		case !isTimestamp:
			return text.AppendDate(dst, seconds), types.Converts
		}
		dst = text.AppendClock(append(text.AppendDate(dst, seconds), ' '), seconds, nanoseconds/info.Tick, digits)
		if zone == time.UTC && zoned {
			dst = append(dst, 'Z')
		} else if zoned {
			dst = text.AppendOffset(dst, offset)
		}
		return dst, types.Converts
	}, err
}

// planFormat writes each morsel's strings apart, since their length is not known.
func planFormat(from, to arrow.DataType) (Plan, error) {
	format, err := formatterOf(from)
	return Plan{to, func(c *exec.Context, col *exec.Column, options exec.CastOptions) (arrow.ArrayData, error) {
		out, parts := exec.Output{Rows: col.Rows}, c.NewParts(col.Rows, 4+3*col.Width)
		c.RowValidity(&out, col, options)
		if err := c.EachMorsel(col.Rows, func(c *exec.Context, morsel, start, end int) error {
			return c.EachRows(col, start, end, func(first int, rows [][]byte) error {
				bytes, offsets, format := parts[morsel].Bytes, parts[morsel].Offsets, format
				for i, src := range rows {
					var why types.Problem
					if src != nil {
						if bytes, why = format(bytes, src); why != types.Converts {
							if err := refuse(&out, col, first+i, src, why, to, options); err != nil {
								return err
							}
						}
					}
					offsets = append(offsets, int64(len(bytes)))
				}
				parts[morsel] = exec.Strings{Offsets: offsets, Bytes: bytes}
				return nil
			})
		}); err != nil {
			return nil, err
		}
		return c.AssembleStrings(&out, to, parts...)
	}}, err
}
