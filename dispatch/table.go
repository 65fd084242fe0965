package dispatch

import (
	"fmt"
	"math"
	"math/bits"

	"github.com/volley/volley/internal/view"
	"github.com/volley/volley/kernels"
)

// The loops of package kernels, with their values as bytes.
type (
	sumIntsFunc    func(values, valid []byte) kernels.Int128
	sumFloatsFunc  func(lanes *kernels.Lanes, values, valid []byte)
	extremeFunc    func(best cell, values, valid []byte) cell
	compareFunc    func(dst, a, b []byte, rows int)
	arithmeticFunc func(dst, a, b []byte) int
	castFunc       func(dst, src []byte, rows int) int
	fillFunc       func(dst, src, valid []byte, fill cell)
	filterFunc     func(dst, src, mask []byte) int
	filterBitsFunc func(dst []byte, at int, src, mask []byte, rows int) int
	takeFunc       func(dst, src, indices []byte) int
	takeBitsFunc   func(dst, src []byte, offset int, indices []byte)
	copyRangesFunc func(dst []byte, at int, offsets, src, starts, ends []byte) int
	bitwiseFunc    func(dst, a, b []byte)
	shiftFunc      func(dst, src []byte, by int)
	countFunc      func(bitmap []byte) int
)

// kindKernels is the part of the table that depends on a number's kind.
type kindKernels struct {
	sumInts      kernel[sumIntsFunc]
	sumFloats    kernel[sumFloatsFunc]
	min, max     kernel[extremeFunc]
	equal        kernel[compareFunc]
	greater      kernel[compareFunc]
	greaterEqual kernel[compareFunc] // floats only
	arithmetic   [operatorCount]kernel[arithmeticFunc]
	cast         [kernels.KindCount][2]kernel[castFunc] // by target, then exact or rounding

	// These have no fast versions, because they run once a call or on a fault.
	firstNumber func(values, valid []byte) int
	load        func(values []byte, row int) cell
	number      func(cell) number
	nearest     func(number) cell
}

func (k *kindKernels) extreme(greatest bool) *kernel[extremeFunc] {
	if greatest {
		return &k.max
	}
	return &k.min
}

// widthKernels is the part of the table that only moves values.
type widthKernels struct {
	fill   kernel[fillFunc] // up to 8 bytes
	filter kernel[filterFunc]
	take   [2]kernel[takeFunc] // by 32-bit indices, then by 64-bit
}

const widestKernel = 32 // bytes

var (
	byKind  [kernels.KindCount]kindKernels
	byWidth [6]widthKernels // for 1, 2, 4, 8, 16 and 32 bytes

	copyRanges [2]kernel[copyRangesFunc] // with 32-bit offsets, then with 64-bit

	narrow128 kernel[func(dst []int64, src [][2]uint64) bool]

	texts struct {
		checkViews kernel[func(views []kernels.View, sizes []uint32) int]
		viewKeys   kernel[func(keys []uint64, views []kernels.View, k kernels.Keying)]
	}

	bitmaps struct {
		and, or, xor, andNot kernel[bitwiseFunc]
		shift                kernel[shiftFunc]
		count                kernel[countFunc]
		filter               kernel[filterBitsFunc]
		take                 [2]kernel[takeBitsFunc]
	}
)

func kernelsOf[T kernels.Number]() *kindKernels { return &byKind[kernels.KindOf[T]()] }

// kernelsOfWidth returns nil for a width that has no kernels of its own.
func kernelsOfWidth(width int) *widthKernels {
	if width > widestKernel || bits.OnesCount(uint(width)) != 1 {
		return nil
	}
	return &byWidth[bits.TrailingZeros(uint(width))]
}

// indexSlot returns the place in a take table for indices of a width.
func indexSlot(width int) int { return width / 8 }

func bitOf(set bool) int {
	if set {
		return 1
	}
	return 0
}

func init() {
	defineInteger[int8]()
	defineInteger[int16]()
	defineInteger[int32]()
	defineInteger[int64]()
	defineInteger[uint8]()
	defineInteger[uint16]()
	defineInteger[uint32]()
	defineInteger[uint64]()
	defineFloat[float32]()
	defineFloat[float64]()

	defineLane[uint8]()
	defineLane[uint16]()
	defineLane[uint32]()
	defineLane[uint64]()
	defineWidth[[2]uint64]()
	defineWidth[[4]uint64]()

	defineCopyRanges[int32]()
	defineCopyRanges[int64]()

	narrow128.define("narrow-decimals", kernels.Narrow[[2]uint64])
	texts.checkViews.define("check-views", kernels.CheckViews)
	texts.viewKeys.define("view-keys", kernels.ViewKeys)

	bitmaps.and.define("and", kernels.And)
	bitmaps.or.define("or", kernels.Or)
	bitmaps.xor.define("xor", kernels.Xor)
	bitmaps.andNot.define("and-not", kernels.AndNot)
	bitmaps.shift.define("shift-bits", kernels.ShiftBits)
	bitmaps.count.define("count-bits", kernels.CountBits)
	bitmaps.filter.define("filter/1", kernels.FilterBits)
	defineTakeBits[uint32]()
	defineTakeBits[uint64]()

	registerAssembly()
}

func defineInteger[T kernels.Integer]() {
	k, kind := defineNumber[T]()
	k.sumInts.define("sum/"+kind, func(values, valid []byte) kernels.Int128 {
		return kernels.SumInts(view.As[T](values), valid)
	})
	most := T(uint64(math.MaxUint64) >> (64 - kernels.KindOf[T]().MagnitudeBits()))
	k.number = func(c cell) number { return number{integer: kernels.Widen(unpack[T](c))} }
	k.nearest = func(n number) cell { return pack(T(n.clamp(kernels.Widen(^most), kernels.Widen(most)).Lo)) }
}

func defineFloat[T kernels.Float]() {
	k, kind := defineNumber[T]()
	k.sumFloats.define("sum/"+kind, func(lanes *kernels.Lanes, values, valid []byte) {
		kernels.SumFloats(lanes, view.As[T](values), valid)
	})
	k.greaterEqual.define("greater-equal/"+kind, eraseCompare(kernels.GreaterEqual[T]))
	k.number = func(c cell) number { return floatNumber(float64(unpack[T](c))) }
	k.nearest = func(n number) cell { return pack(T(n.float64())) }
}

func defineNumber[T kernels.Number]() (*kindKernels, string) {
	k, kind := kernelsOf[T](), kernels.KindOf[T]().String()
	k.min.define("min/"+kind, eraseExtreme(kernels.Min[T]))
	k.max.define("max/"+kind, eraseExtreme(kernels.Max[T]))
	k.equal.define("equal/"+kind, eraseCompare(kernels.Equal[T]))
	k.greater.define("greater/"+kind, eraseCompare(kernels.Greater[T]))
	for op, loop := range [operatorCount]func(dst, a, b []T) int{
		Add: kernels.Add[T], Subtract: kernels.Subtract[T], Multiply: kernels.Multiply[T], Divide: kernels.Divide[T],
	} {
		k.arithmetic[op].define(Operator(op).String()+"/"+kind, func(dst, a, b []byte) int {
			return loop(view.As[T](dst), view.As[T](a), view.As[T](b))
		})
	}
	k.firstNumber = func(values, valid []byte) int { return kernels.FirstNumber(view.As[T](values), valid) }
	k.load = func(values []byte, row int) cell { return pack(view.As[T](values)[row]) }

	defineCast[T, int8]()
	defineCast[T, int16]()
	defineCast[T, int32]()
	defineCast[T, int64]()
	defineCast[T, uint8]()
	defineCast[T, uint16]()
	defineCast[T, uint32]()
	defineCast[T, uint64]()
	defineCast[T, float32]()
	defineCast[T, float64]()
	return k, kind
}

func eraseExtreme[T kernels.Number](loop func(T, []T, []byte) T) extremeFunc {
	return func(best cell, values, valid []byte) cell {
		return pack(loop(unpack[T](best), view.As[T](values), valid))
	}
}

func eraseCompare[T kernels.Number](loop func(dst []byte, a, b []T, rows int)) compareFunc {
	return func(dst, a, b []byte, rows int) { loop(dst, view.As[T](a), view.As[T](b), rows) }
}

func defineCast[F, T kernels.Number]() {
	from, to := kernels.KindOf[F](), kernels.KindOf[T]()
	name := "cast/" + from.String() + "/" + to.String()
	for _, round := range [...]bool{false, true} {
		byKind[from].cast[to][bitOf(round)].define(name, func(dst, src []byte, rows int) int {
			return kernels.Cast(view.As[T](dst), view.As[F](src)[:rows], round)
		})
	}
}

func defineLane[T kernels.Integer]() {
	defineWidth[T]().fill.define(fmt.Sprint("fill-nulls/", 8*sizeOf[T]()), func(dst, src, valid []byte, fill cell) {
		kernels.FillNulls(view.As[T](dst), view.As[T](src), valid, unpack[T](fill))
	})
}

func defineWidth[T any]() *widthKernels {
	k := kernelsOfWidth(sizeOf[T]())
	k.filter.define(fmt.Sprint("filter/", 8*sizeOf[T]()), func(dst, src, mask []byte) int {
		return kernels.Filter(view.As[T](dst), view.As[T](src), mask)
	})
	defineTake[T, uint32](k)
	defineTake[T, uint64](k)
	return k
}

func defineTake[T any, I kernels.Index](k *widthKernels) {
	name := fmt.Sprint("take/", 8*sizeOf[T](), "/", 8*sizeOf[I]())
	k.take[indexSlot(sizeOf[I]())].define(name, func(dst, src, indices []byte) int {
		return kernels.Take(view.As[T](dst), view.As[T](src), view.As[I](indices))
	})
}

func defineCopyRanges[O kernels.Offset]() {
	copyRanges[indexSlot(sizeOf[O]())].define(fmt.Sprint("copy-ranges/", 8*sizeOf[O]()), func(dst []byte, at int, offsets, src, starts, ends []byte) int {
		return kernels.CopyRanges(dst, at, view.As[O](offsets), src, view.As[O](starts), view.As[O](ends))
	})
}

func defineTakeBits[I kernels.Index]() {
	bitmaps.take[indexSlot(sizeOf[I]())].define(fmt.Sprint("take/1/", 8*sizeOf[I]()), func(dst, src []byte, offset int, indices []byte) {
		kernels.TakeBits(dst, src, offset, view.As[I](indices))
	})
}
