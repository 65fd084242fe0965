package isa

import (
	"fmt"
	"math/bits"

	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/internal/view"
	"github.com/volley/volley/kernels"
)

// The loops of package kernels, with their values as bytes.
type (
	SumIntsFunc    func(values, valid []byte) kernels.Int128
	SumFloatsFunc  func(lanes *kernels.Lanes, values, valid []byte)
	MinMaxFunc     func(best types.ScalarBits, values, valid []byte) types.ScalarBits
	CompareFunc    func(dst, a, b []byte, rows int)
	ArithmeticFunc func(dst, a, b []byte) int
	CastFunc       func(dst, src []byte, rows int) int
	FillFunc       func(dst, src, valid []byte, fill types.ScalarBits)
	FilterFunc     func(dst, src, mask []byte) int
	FilterBitsFunc func(dst []byte, at int, src, mask []byte, rows int) int
	TakeFunc       func(dst, src, indices []byte) int
	TakeBitsFunc   func(dst, src []byte, offset int, indices []byte)
	CopyRangesFunc func(dst []byte, at int, offsets, src, starts, ends []byte) int
	BitwiseFunc    func(dst, a, b []byte)
	ShiftFunc      func(dst, src []byte, by int)
	CountFunc      func(bitmap []byte) int
)

// KindLoops is the part of the table that depends on a number's kind.
type KindLoops struct {
	SumInts      Loop[SumIntsFunc]
	SumFloats    Loop[SumFloatsFunc]
	Min, Max     Loop[MinMaxFunc]
	Equal        Loop[CompareFunc]
	Greater      Loop[CompareFunc]
	GreaterEqual Loop[CompareFunc] // floats only
	Arithmetic   [types.OperatorCount]Loop[ArithmeticFunc]
	Cast         [kernels.KindCount][2]Loop[CastFunc] // by target, then exact or rounding

	// This has no fast version, because it runs once a call.
	FirstNumber func(values, valid []byte) int
}

func (k *KindLoops) MinOrMax(greatest bool) *Loop[MinMaxFunc] {
	if greatest {
		return &k.Max
	}
	return &k.Min
}

// WidthLoops is the part of the table that only moves values.
type WidthLoops struct {
	Fill   Loop[FillFunc] // up to 8 bytes
	Filter Loop[FilterFunc]
	Take   [2]Loop[TakeFunc] // by 32-bit indices, then by 64-bit
}

const widestLoop = 32 // bytes

var (
	ByKind  [kernels.KindCount]KindLoops
	ByWidth [6]WidthLoops // for 1, 2, 4, 8, 16 and 32 bytes

	CopyRanges [2]Loop[CopyRangesFunc] // with 32-bit offsets, then with 64-bit

	Narrow128 Loop[func(dst []int64, src [][2]uint64) bool]

	Strings struct {
		CheckViews Loop[func(views []kernels.View, sizes []uint32) int]
		ViewKeys   Loop[func(keys []uint64, views []kernels.View, k kernels.Keying)]
	}

	Bitmaps struct {
		And, Or, Xor, AndNot Loop[BitwiseFunc]
		Shift                Loop[ShiftFunc]
		Count                Loop[CountFunc]
		Filter               Loop[FilterBitsFunc]
		Take                 [2]Loop[TakeBitsFunc]
	}
)

func Of[T kernels.Number]() *KindLoops { return &ByKind[kernels.KindOf[T]()] }

// OfWidth returns nil for a width that has no kernels of its own.
func OfWidth(width int) *WidthLoops {
	if width > widestLoop || bits.OnesCount(uint(width)) != 1 {
		return nil
	}
	return &ByWidth[bits.TrailingZeros(uint(width))]
}

// IndexSlot returns the place in a take table for indices of a width.
func IndexSlot(width int) int { return width / 8 }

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

	Narrow128.Define("narrow-decimals", kernels.Narrow[[2]uint64])
	Strings.CheckViews.Define("check-views", kernels.CheckViews)
	Strings.ViewKeys.Define("view-keys", kernels.ViewKeys)

	Bitmaps.And.Define("and", kernels.And)
	Bitmaps.Or.Define("or", kernels.Or)
	Bitmaps.Xor.Define("xor", kernels.Xor)
	Bitmaps.AndNot.Define("and-not", kernels.AndNot)
	Bitmaps.Shift.Define("shift-bits", kernels.ShiftBits)
	Bitmaps.Count.Define("count-bits", kernels.CountBits)
	Bitmaps.Filter.Define("filter/1", kernels.FilterBits)
	defineTakeBits[uint32]()
	defineTakeBits[uint64]()
}

func defineInteger[T kernels.Integer]() {
	k, kind := defineNumber[T]()
	k.SumInts.Define("sum/"+kind, func(values, valid []byte) kernels.Int128 {
		return kernels.SumInts(view.As[T](values), valid)
	})
}

func defineFloat[T kernels.Float]() {
	k, kind := defineNumber[T]()
	k.SumFloats.Define("sum/"+kind, func(lanes *kernels.Lanes, values, valid []byte) {
		kernels.SumFloats(lanes, view.As[T](values), valid)
	})
	k.GreaterEqual.Define("greater-equal/"+kind, eraseCompare(kernels.GreaterEqual[T]))
}

func defineNumber[T kernels.Number]() (*KindLoops, string) {
	k, kind := Of[T](), kernels.KindOf[T]().String()
	k.Min.Define("min/"+kind, eraseMinMax(kernels.Min[T]))
	k.Max.Define("max/"+kind, eraseMinMax(kernels.Max[T]))
	k.Equal.Define("equal/"+kind, eraseCompare(kernels.Equal[T]))
	k.Greater.Define("greater/"+kind, eraseCompare(kernels.Greater[T]))
	for op, loop := range [types.OperatorCount]func(dst, a, b []T) int{
		types.Add: kernels.Add[T], types.Subtract: kernels.Subtract[T], types.Multiply: kernels.Multiply[T], types.Divide: kernels.Divide[T],
	} {
		k.Arithmetic[op].Define(types.Operator(op).String()+"/"+kind, func(dst, a, b []byte) int {
			return loop(view.As[T](dst), view.As[T](a), view.As[T](b))
		})
	}
	k.FirstNumber = func(values, valid []byte) int { return kernels.FirstNumber(view.As[T](values), valid) }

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

func eraseMinMax[T kernels.Number](loop func(T, []T, []byte) T) MinMaxFunc {
	return func(best types.ScalarBits, values, valid []byte) types.ScalarBits {
		return types.Pack(loop(types.Unpack[T](best), view.As[T](values), valid))
	}
}

func eraseCompare[T kernels.Number](loop func(dst []byte, a, b []T, rows int)) CompareFunc {
	return func(dst, a, b []byte, rows int) { loop(dst, view.As[T](a), view.As[T](b), rows) }
}

func defineCast[F, T kernels.Number]() {
	from, to := kernels.KindOf[F](), kernels.KindOf[T]()
	name := "cast/" + from.String() + "/" + to.String()
	for _, round := range [...]bool{false, true} {
		ByKind[from].Cast[to][types.BitOf(round)].Define(name, func(dst, src []byte, rows int) int {
			return kernels.Cast(view.As[T](dst), view.As[F](src)[:rows], round)
		})
	}
}

func defineLane[T kernels.Integer]() {
	defineWidth[T]().Fill.Define(fmt.Sprint("fill-nulls/", 8*types.SizeOf[T]()), func(dst, src, valid []byte, fill types.ScalarBits) {
		kernels.FillNulls(view.As[T](dst), view.As[T](src), valid, types.Unpack[T](fill))
	})
}

func defineWidth[T any]() *WidthLoops {
	k := OfWidth(types.SizeOf[T]())
	k.Filter.Define(fmt.Sprint("filter/", 8*types.SizeOf[T]()), func(dst, src, mask []byte) int {
		return kernels.Filter(view.As[T](dst), view.As[T](src), mask)
	})
	defineTake[T, uint32](k)
	defineTake[T, uint64](k)
	return k
}

func defineTake[T any, I kernels.Index](k *WidthLoops) {
	name := fmt.Sprint("take/", 8*types.SizeOf[T](), "/", 8*types.SizeOf[I]())
	k.Take[IndexSlot(types.SizeOf[I]())].Define(name, func(dst, src, indices []byte) int {
		return kernels.Take(view.As[T](dst), view.As[T](src), view.As[I](indices))
	})
}

func defineCopyRanges[O kernels.Offset]() {
	CopyRanges[IndexSlot(types.SizeOf[O]())].Define(fmt.Sprint("copy-ranges/", 8*types.SizeOf[O]()), func(dst []byte, at int, offsets, src, starts, ends []byte) int {
		return kernels.CopyRanges(dst, at, view.As[O](offsets), src, view.As[O](starts), view.As[O](ends))
	})
}

func defineTakeBits[I kernels.Index]() {
	Bitmaps.Take[IndexSlot(types.SizeOf[I]())].Define(fmt.Sprint("take/1/", 8*types.SizeOf[I]()), func(dst, src []byte, offset int, indices []byte) {
		kernels.TakeBits(dst, src, offset, view.As[I](indices))
	})
}
