package dispatch

import (
	"strconv"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/view"
	"github.com/volley/volley/kernels"
	"github.com/volley/volley/kernels/text"
)

// A formatter appends one valid row as text.
type formatter func(dst, src []byte) ([]byte, problem)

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
	return spelling{func(dst, src []byte, _ bool) problem {
		v, ok := text.ParseInt[T](src)
		if store(dst, v); !ok {
			return unparsable
		}
		return converts
	}, func(dst, src []byte) ([]byte, problem) { return text.AppendInt(dst, load[T](src)), converts }}
}

func floatSpelling[T kernels.Float]() spelling {
	return spelling{func(dst, src []byte, _ bool) problem {
		v, ok := text.ParseFloat[T](src)
		if store(dst, v); !ok {
			return unparsable
		}
		return converts
	}, func(dst, src []byte) ([]byte, problem) { return text.AppendFloat(dst, load[T](src)), converts }}
}

// parserOf returns nil for a type that text cannot become.
func parserOf(to arrow.DataType) rowCast {
	switch info := infoOf(to); info.class {
	case classNumber, classDuration:
		return spellings[info.kind].parse
	case classBoolean:
		return func(dst, src []byte, _ bool) problem {
			v, ok := text.ParseBool(src)
			if dst[0] = byte(bitOf(v)); !ok {
				return unparsable
			}
			return converts
		}
	case classDecimal:
		put := decimalStorer(to)
		return func(dst, src []byte, round bool) problem {
			d, ok := text.ParseDecimal(src)
			if !ok {
				return unparsable
			}
			return put(dst, d, round)
		}
	case classInstant, classTimeOfDay:
		return timeParser(to, info)
	}
	return nil
}

func timeParser(to arrow.DataType, info typeInfo) rowCast {
	parse, put, zoned := text.ParseTimestamp, timeStorer(to), zoneOf(to) != ""
	if info.class == classTimeOfDay {
		parse = text.ParseClock
	}
	return func(dst, src []byte, round bool) problem {
		switch t, ok := parse(src); {
		case !ok:
			return unparsable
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
	switch info := infoOf(from); info.class {
	case classNumber, classDuration:
		return spellings[info.kind].format, nil
	case classBoolean:
		return func(dst, src []byte) ([]byte, problem) { return strconv.AppendBool(dst, src[0] != 0), converts }, nil
	case classDecimal:
		scale := scaleOf(from)
		return func(dst, src []byte) ([]byte, problem) {
			return text.AppendDecimal(dst, text.Decimal{Digits: kernels.LoadInt256(src), Scale: scale}), converts
		}, nil
	case classInstant, classTimeOfDay:
		return timeFormatter(from, info)
	}
	return nil, cannotCast(from, arrow.BinaryTypes.String)
}

func timeFormatter(from arrow.DataType, info typeInfo) (_ formatter, err error) {
	zone, isTimestamp, zoned := time.UTC, from.ID() == arrow.TIMESTAMP, zoneOf(from) != ""
	if isTimestamp {
		zone, err = locationOf(from)
	}
	digits := 3 * int(unitOf(info.tick))
	return func(dst, src []byte) ([]byte, problem) {
		count := int64(load[int32](src))
		if len(src) == 8 {
			count = load[int64](src)
		}
		seconds, nanoseconds := splitTicks(count, info.tick)
		offset, ok := offsetAt(seconds, zone)
		if offset%60 != 0 { // ISO 8601 has no such offset, so local mean times are written in UTC
			offset = 0
		}
		switch seconds += int64(offset); {
		case !ok, info.class == classTimeOfDay && (count < 0 || count >= day/info.tick):
			return dst, outOfRange
		case info.class == classTimeOfDay:
			return text.AppendClock(dst, seconds, nanoseconds/info.tick, digits), converts
		case !isTimestamp:
			return text.AppendDate(dst, seconds), converts
		}
		dst = text.AppendClock(append(text.AppendDate(dst, seconds), ' '), seconds, nanoseconds/info.tick, digits)
		if zone == time.UTC && zoned {
			dst = append(dst, 'Z')
		} else if zoned {
			dst = text.AppendOffset(dst, offset)
		}
		return dst, converts
	}, err
}

func planFormat(from, to arrow.DataType) (castPlan, error) {
	format, err := formatterOf(from)
	switch {
	case err != nil:
		return castPlan{}, err
	case to.ID() == arrow.STRING:
		return castPlan{to, formatAs[int32](to, format)}, nil
	}
	large := arrow.BinaryTypes.LargeString
	return castPlan{large, formatAs[int64](large, format)}.then(planLayouts(large, to)), nil
}

// formatAs writes each task's text apart, since its length is not known, and then joins them.
func formatAs[O kernels.Offset](to arrow.DataType, format formatter) castFunction {
	return func(c *call, col *column, options CastOptions) (arrow.ArrayData, error) {
		out, err := c.newOffsets(col.Rows, sizeOf[O]())
		if err != nil {
			return nil, err
		}
		c.rowValidity(&out, col, options)
		ends, parts := view.As[O](out.values)[1:], make([][]byte, taskCount(col.Rows))
		for task := range parts {
			start, end := taskRange(task, col.Rows)
			parts[task] = c.temporary((end-start)*(4+3*col.Width) + 64)[:0] // a guess: append grows it
		}
		if err := c.eachTask(col.Rows, func(c *call, task, start, end int) error {
			return c.eachRows(col, start, end, func(first int, rows [][]byte) error {
				part, ends, format := parts[task], ends[first:], format
				for i, src := range rows {
					var why problem
					if src != nil {
						if part, why = format(part, src); why != converts {
							if err := refuse(&out, col, first+i, src, why, to, options); err != nil {
								return err
							}
						}
					}
					ends[i] = O(len(part))
				}
				parts[task] = part
				return nil
			})
		}); err != nil {
			return nil, err
		}

		sizes := make([]float64, len(parts))
		for task, part := range parts {
			sizes[task] = float64(len(part))
		}
		bases, err := placeTasks(to, sizes)
		if err != nil {
			return nil, err
		}
		contents := c.allocate(bases[len(parts)])
		err = c.eachTask(col.Rows, func(_ *call, task, start, end int) error {
			copy(contents.Bytes()[bases[task]:], parts[task])
			for i := start; task > 0 && i < end; i++ {
				ends[i] += O(bases[task])
			}
			return nil
		})
		return c.assemble(&out, to, nil, contents), err
	}
}
