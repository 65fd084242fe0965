package parquetfile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/decimal256"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/pool"
	"github.com/volley/volley/internal/scan"
	"github.com/volley/volley/internal/view"
	"github.com/volley/volley/kernels"
)

// slots are the rows of one array.
type slots struct {
	count, nulls int
	validity     *memory.Buffer // nil if none is null
}

func (s slots) buffers(others ...*memory.Buffer) []*memory.Buffer {
	return append([]*memory.Buffer{s.validity}, others...)
}

// spread moves values from the start of a buffer to the slots that are not null, and zeroes the others.
func (s slots) spread(values []byte, width int) {
	if s.nulls == 0 {
		return
	}
	validity, next := s.validity.Bytes(), s.count-s.nulls
	switch width {
	case 1:
		spreadIntegers(values[:s.count], validity, next)
	case 2:
		spreadIntegers(view.As[uint16](values)[:s.count], validity, next)
	case 4:
		spreadIntegers(view.As[uint32](values)[:s.count], validity, next)
	case 8:
		spreadIntegers(view.As[uint64](values)[:s.count], validity, next)
	default:
		for slot := s.count - 1; slot >= next; slot-- {
			if place := values[slot*width:][:width]; validity[slot/8]>>(slot%8)&1 == 0 {
				clear(place)
			} else {
				next--
				copy(place, values[next*width:])
			}
		}
	}
}

// spreadIntegers works from the end, where count of the values are still to be moved.
func spreadIntegers[T kernels.Integer](values []T, validity []byte, count int) {
	for slot := uint(len(values)); slot > uint(count); {
		if slot%8 == 0 && validity[slot/8-1] == 0xff {
			slot, count = slot-8, count-8
			eight := [8]T(values[count:])
			*(*[8]T)(values[slot:]) = eight
			continue
		}
		slot--
		bit := validity[slot/8] >> (slot % 8) & 1
		count -= int(bit)
		values[slot] = values[count] * T(bit)
	}
}

// arrayOf returns physical values as a leaf's built type.
func (g *rowGroup) arrayOf(n *node, values valueRun, s slots) (arrow.ArrayData, error) {
	layout, width := data.LayoutOf(n.built)
	switch {
	case n.built.ID() == arrow.NULL:
		return array.NewData(arrow.Null, s.count, []*memory.Buffer{nil}, nil, s.count, 0), nil
	case layout == data.LayoutBits:
		bits := g.bitsOf(values.bytes, s)
		defer bits.Release()
		return array.NewData(n.built, s.count, s.buffers(bits), nil, s.nulls, 0), nil
	case layout == data.LayoutOther:
		return g.bytesOf(n.built, values, s)
	}
	buffer := pool.NewPaddedBuffer(g.mem, s.count*width)
	defer buffer.Release()
	if err := convertFixed(buffer.Bytes(), n.built, n.leaf.column.PhysicalType(), values); err != nil {
		return nil, err
	}
	s.spread(buffer.Bytes(), width)
	return array.NewData(n.built, s.count, s.buffers(buffer), nil, s.nulls, 0), nil
}

// bitsOf packs booleans that are each a byte.
func (g *rowGroup) bitsOf(values []byte, s slots) *memory.Buffer {
	bits := pool.NewPaddedBuffer(g.mem, (s.count+7)/8)
	spread := g.booleans.room(8 * bits.Len())
	clear(spread[copy(spread, values):])
	s.spread(spread, 1)
	for i, packed := 0, bits.Bytes(); i < len(packed); i++ {
		const gather = 0x0102040810204080 // moves the low bit of each byte into the top byte
		packed[i] = byte(binary.LittleEndian.Uint64(spread[8*i:]) * gather >> 56)
	}
	return bits
}

func (g *rowGroup) bytesOf(dtype arrow.DataType, values valueRun, s slots) (arrow.ArrayData, error) {
	width := data.OffsetWidth(dtype)
	if width == 4 && int64(len(values.bytes)) > math.MaxInt32 {
		return nil, errors.New("a row has more than 2 GiB of values")
	}
	offsets := pool.NewPaddedBuffer(g.mem, (s.count+1)*width)
	defer offsets.Release()
	resize(offsets.Bytes()[width:], width, values.lengths)
	if s.spread(offsets.Bytes()[width:], width); width == 4 {
		accumulate(view.As[int32](offsets.Bytes()))
	} else {
		accumulate(view.As[int64](offsets.Bytes()))
	}
	contents := pool.NewPaddedBuffer(g.mem, len(values.bytes))
	defer contents.Release()
	copy(contents.Bytes(), values.bytes)
	built := array.NewData(dtype, s.count, s.buffers(offsets, contents), nil, s.nulls, 0)
	if dtype.(arrow.BinaryDataType).IsUtf8() {
		if err := scan.Validate(built); err != nil {
			built.Release()
			return nil, err
		}
	}
	return built, nil
}

// accumulate turns the lengths that follow the first offset into offsets.
func accumulate[O kernels.Offset](offsets []O) {
	offsets[0] = 0
	sum := O(0)
	for i, length := range offsets {
		sum += length
		offsets[i] = sum
	}
}

func recast[To, From kernels.Integer](out []To, values []From) {
	out = out[:len(values)]
	for i, value := range values {
		out[i] = To(value)
	}
}

// resize writes integers with so many bytes each, in which they are known to fit.
func resize(out []byte, width int, values []int32) {
	switch width {
	case 1:
		recast(out, values)
	case 2:
		recast(view.As[int16](out), values)
	case 4:
		copy(out, view.Bytes(values))
	default:
		recast(view.As[int64](out), values)
	}
}

func convertFixed(out []byte, dtype arrow.DataType, physical parquet.Type, values valueRun) error {
	switch id := dtype.ID(); {
	case arrow.IsDecimal(id):
		return toDecimals(out, id, physical, values)
	case id == arrow.INTERVAL_MONTH_DAY_NANO || id == arrow.INTERVAL_DAY_TIME || id == arrow.INTERVAL_MONTHS:
		return toIntervals(out, dtype, values)
	case physical == parquet.Types.Int96:
		return fromInt96(view.As[int64](out), view.As[parquet.Int96](values.bytes), dtype.(*arrow.TimestampType).Unit)
	case id == arrow.INT8 || id == arrow.UINT8:
		return narrow(view.As[int8](out), view.As[int32](values.bytes), dtype)
	case id == arrow.INT16 || id == arrow.UINT16:
		return narrow(view.As[int16](out), view.As[int32](values.bytes), dtype)
	}
	copy(out, values.bytes)
	return nil
}

// narrow takes unsigned values that have been extended either way, as writers differ.
func narrow[T int8 | int16](out []T, values []int32, dtype arrow.DataType) error {
	half := int32(1) << (dtype.(arrow.FixedWidthDataType).BitWidth() - 1)
	span := uint32(2 * half)
	if arrow.IsUnsignedInteger(dtype.ID()) {
		span = uint32(3 * half)
	}
	out = out[:len(values)]
	for i, value := range values {
		if out[i] = T(value); uint32(value+half) >= span {
			return fmt.Errorf("the value %d is out of range for %s", value, dtype)
		}
	}
	return nil
}

func toDecimals(out []byte, id arrow.Type, physical parquet.Type, values valueRun) error {
	narrow, wide := view.As[decimal128.Num](out), view.As[decimal256.Num](out)
	switch physical { // integers are only ever the narrower decimal
	case parquet.Types.Int32:
		for i, value := range view.As[int32](values.bytes) {
			narrow[i] = decimal128.FromI64(int64(value))
		}
		return nil
	case parquet.Types.Int64:
		for i, value := range view.As[int64](values.bytes) {
			narrow[i] = decimal128.FromI64(value)
		}
		return nil
	}
	width := arrow.Decimal128SizeBytes
	if id == arrow.DECIMAL256 {
		width = arrow.Decimal256SizeBytes
	}
	for i, value := range values.all() {
		if len(value) == 0 {
			return errors.New("a decimal has no bytes")
		}
		sign := uint64(int8(value[0]) >> 7)
		for ; len(value) > width; value = value[1:] {
			if value[0] != byte(sign) || int8(value[1])>>7 != int8(sign) {
				return errors.New("a decimal has more digits than its type")
			}
		}
		words := [4]uint64{sign, sign, sign, sign}
		word := 0
		for ; len(value) >= 8; word, value = word+1, value[:len(value)-8] {
			words[word] = binary.BigEndian.Uint64(value[len(value)-8:])
		}
		for _, digit := range value {
			words[word] = words[word]<<8 | uint64(digit)
		}
		if id == arrow.DECIMAL128 {
			narrow[i] = decimal128.New(int64(words[1]), words[0])
		} else {
			wide[i] = decimal256.New(words[3], words[2], words[1], words[0])
		}
	}
	return nil
}

// toIntervals reads Parquet's three unsigned counts.
func toIntervals(out []byte, dtype arrow.DataType, values valueRun) error {
	for i, value := range values.all() {
		months, days, millis := binary.LittleEndian.Uint32(value), binary.LittleEndian.Uint32(value[4:]), binary.LittleEndian.Uint32(value[8:])
		fits := max(months, days) <= math.MaxInt32
		switch dtype.ID() {
		case arrow.INTERVAL_MONTHS:
			view.As[arrow.MonthInterval](out)[i], fits = arrow.MonthInterval(months), fits && days == 0 && millis == 0
		case arrow.INTERVAL_DAY_TIME:
			view.As[arrow.DayTimeInterval](out)[i] = arrow.DayTimeInterval{Days: int32(days), Milliseconds: int32(millis)}
			fits = fits && months == 0 && millis <= math.MaxInt32
		default:
			view.As[arrow.MonthDayNanoInterval](out)[i] = arrow.MonthDayNanoInterval{Months: int32(months), Days: int32(days), Nanoseconds: int64(millis) * 1e6}
		}
		if !fits {
			return fmt.Errorf("an interval of %d months, %d days and %d ms is out of range for %s", months, days, millis, dtype)
		}
	}
	return nil
}
