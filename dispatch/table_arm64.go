//go:build !purego && !noasm

package dispatch

import (
	"github.com/volley/volley/internal/isa"
	"github.com/volley/volley/kernels/arm64"
)

func registerAssembly() {
	const t = isa.NEON
	backends[t].missing = "" // every arm64 CPU that Go supports has NEON

	registerSumInts(t, arm64.SumInt8NEON)
	registerSumInts(t, arm64.SumInt16NEON)
	registerSumInts(t, arm64.SumInt32NEON)
	registerSumInts(t, arm64.SumInt64NEON)
	registerSumInts(t, arm64.SumUint8NEON)
	registerSumInts(t, arm64.SumUint16NEON)
	registerSumInts(t, arm64.SumUint32NEON)
	registerSumInts(t, arm64.SumUint64NEON)
	registerSumFloats(t, arm64.SumFloat32NEON)
	registerSumFloats(t, arm64.SumFloat64NEON)

	registerMinMax(t, arm64.MinInt8NEON, arm64.MaxInt8NEON)
	registerMinMax(t, arm64.MinInt16NEON, arm64.MaxInt16NEON)
	registerMinMax(t, arm64.MinInt32NEON, arm64.MaxInt32NEON)
	registerMinMax(t, arm64.MinInt64NEON, arm64.MaxInt64NEON)
	registerMinMax(t, arm64.MinUint8NEON, arm64.MaxUint8NEON)
	registerMinMax(t, arm64.MinUint16NEON, arm64.MaxUint16NEON)
	registerMinMax(t, arm64.MinUint32NEON, arm64.MaxUint32NEON)
	registerMinMax(t, arm64.MinUint64NEON, arm64.MaxUint64NEON)
	registerMinMax(t, arm64.MinFloat32NEON, arm64.MaxFloat32NEON)
	registerMinMax(t, arm64.MinFloat64NEON, arm64.MaxFloat64NEON)

	registerIntCompares(t, arm64.Equal8NEON, arm64.GreaterInt8NEON, arm64.GreaterUint8NEON)
	registerIntCompares(t, arm64.Equal16NEON, arm64.GreaterInt16NEON, arm64.GreaterUint16NEON)
	registerIntCompares(t, arm64.Equal32NEON, arm64.GreaterInt32NEON, arm64.GreaterUint32NEON)
	registerIntCompares(t, arm64.Equal64NEON, arm64.GreaterInt64NEON, arm64.GreaterUint64NEON)
	registerFloatCompares(t, arm64.EqualFloat32NEON, arm64.GreaterFloat32NEON, arm64.GreaterEqualFloat32NEON)
	registerFloatCompares(t, arm64.EqualFloat64NEON, arm64.GreaterFloat64NEON, arm64.GreaterEqualFloat64NEON)

	registerArithmetic(t, arm64.AddInt8NEON, arm64.SubtractInt8NEON, arm64.MultiplyInt8NEON, arm64.DivideInt8NEON)
	registerArithmetic(t, arm64.AddInt16NEON, arm64.SubtractInt16NEON, arm64.MultiplyInt16NEON, arm64.DivideInt16NEON)
	registerArithmetic(t, arm64.AddInt32NEON, arm64.SubtractInt32NEON, arm64.MultiplyInt32NEON, arm64.DivideInt32NEON)
	registerArithmetic(t, arm64.AddInt64NEON, arm64.SubtractInt64NEON, arm64.MultiplyInt64NEON, arm64.DivideInt64NEON)
	registerArithmetic(t, arm64.AddUint8NEON, arm64.SubtractUint8NEON, arm64.MultiplyUint8NEON, arm64.DivideUint8NEON)
	registerArithmetic(t, arm64.AddUint16NEON, arm64.SubtractUint16NEON, arm64.MultiplyUint16NEON, arm64.DivideUint16NEON)
	registerArithmetic(t, arm64.AddUint32NEON, arm64.SubtractUint32NEON, arm64.MultiplyUint32NEON, arm64.DivideUint32NEON)
	registerArithmetic(t, arm64.AddUint64NEON, arm64.SubtractUint64NEON, arm64.MultiplyUint64NEON, arm64.DivideUint64NEON)
	registerArithmetic(t, arm64.AddFloat32NEON, arm64.SubtractFloat32NEON, arm64.MultiplyFloat32NEON, arm64.DivideFloat32NEON)
	registerArithmetic(t, arm64.AddFloat64NEON, arm64.SubtractFloat64NEON, arm64.MultiplyFloat64NEON, arm64.DivideFloat64NEON)

	registerCasts(t, arm64.CastNEON)

	registerFilter(t, arm64.Filter8NEON)
	registerFilter(t, arm64.Filter16NEON)
	registerFilter(t, arm64.Filter32NEON)
	registerFilter(t, arm64.Filter64NEON)
	registerFilterBits(t, arm64.FilterBitsNEON)

	registerCopyRanges(t, arm64.CopyRanges32NEON)
	registerCopyRanges(t, arm64.CopyRanges64NEON)
	registerTake(t, arm64.Take8By32NEON)
	registerTake(t, arm64.Take16By32NEON)
	registerTake(t, arm64.Take32By32NEON)
	registerTake(t, arm64.Take64By32NEON)
	registerTakeBits(t, arm64.TakeBitsBy32NEON)
	registerTake(t, arm64.Take8By64NEON)
	registerTake(t, arm64.Take16By64NEON)
	registerTake(t, arm64.Take32By64NEON)
	registerTake(t, arm64.Take64By64NEON)
	registerTake(t, arm64.Take128By32NEON)
	registerTake(t, arm64.Take128By64NEON)
	registerTakeBits(t, arm64.TakeBitsBy64NEON)

	registerFill(t, arm64.FillNulls8NEON)
	registerFill(t, arm64.FillNulls16NEON)
	registerFill(t, arm64.FillNulls32NEON)
	registerFill(t, arm64.FillNulls64NEON)
	registerBitwise(t, &isa.Bitmaps.And, arm64.AndNEON)
	registerBitwise(t, &isa.Bitmaps.Or, arm64.OrNEON)
	registerBitwise(t, &isa.Bitmaps.Xor, arm64.XorNEON)
	registerBitwise(t, &isa.Bitmaps.AndNot, arm64.AndNotNEON)
	registerShift(t, arm64.ShiftBitsNEON)
	registerCount(t, arm64.CountBitsNEON)
}
