//go:build !purego && !noasm

package dispatch

import (
	"cmp"

	"github.com/klauspost/cpuid/v2"

	"github.com/volley/volley/internal/isa"
	"github.com/volley/volley/kernels/amd64"
)

func registerAssembly() {
	backends[isa.AVX2].missing = lacking(cpuid.AVX2, cpuid.BMI1, cpuid.BMI2, cpuid.POPCNT)
	backends[isa.AVX512].missing = cmp.Or(backends[isa.AVX2].missing, lacking(cpuid.AVX512F, cpuid.AVX512BW, cpuid.AVX512DQ, cpuid.AVX512VL))
	registerAVX2(isa.AVX2)
	registerAVX512(isa.AVX512)
}

// lacking names the first feature that the CPU or the operating system does not offer.
func lacking(features ...cpuid.FeatureID) string {
	for _, feature := range features {
		if !cpuid.CPU.Has(feature) {
			return "the CPU lacks " + feature.String()
		}
	}
	return ""
}

// slowPEXT reports a CPU on which PEXT takes hundreds of cycles: AMD before
// Zen 3, and Hygon, which derives from it.
func slowPEXT() bool {
	const zen3 = 0x19
	return (cpuid.CPU.VendorID == cpuid.AMD || cpuid.CPU.VendorID == cpuid.Hygon) && cpuid.CPU.Family < zen3
}

func registerAVX2(t isa.Set) {
	registerSumInts(t, amd64.SumInt8AVX2)
	registerSumInts(t, amd64.SumInt16AVX2)
	registerSumInts(t, amd64.SumInt32AVX2)
	registerSumInts(t, amd64.SumInt64AVX2)
	registerSumInts(t, amd64.SumUint8AVX2)
	registerSumInts(t, amd64.SumUint16AVX2)
	registerSumInts(t, amd64.SumUint32AVX2)
	registerSumInts(t, amd64.SumUint64AVX2)
	registerSumFloats(t, amd64.SumFloat32AVX2)
	registerSumFloats(t, amd64.SumFloat64AVX2)

	registerMinMax(t, amd64.MinInt8AVX2, amd64.MaxInt8AVX2)
	registerMinMax(t, amd64.MinInt16AVX2, amd64.MaxInt16AVX2)
	registerMinMax(t, amd64.MinInt32AVX2, amd64.MaxInt32AVX2)
	registerMinMax(t, amd64.MinInt64AVX2, amd64.MaxInt64AVX2)
	registerMinMax(t, amd64.MinUint8AVX2, amd64.MaxUint8AVX2)
	registerMinMax(t, amd64.MinUint16AVX2, amd64.MaxUint16AVX2)
	registerMinMax(t, amd64.MinUint32AVX2, amd64.MaxUint32AVX2)
	registerMinMax(t, amd64.MinUint64AVX2, amd64.MaxUint64AVX2)
	registerMinMax(t, amd64.MinFloat32AVX2, amd64.MaxFloat32AVX2)
	registerMinMax(t, amd64.MinFloat64AVX2, amd64.MaxFloat64AVX2)

	registerIntCompares(t, amd64.Equal8AVX2, amd64.GreaterInt8AVX2, amd64.GreaterUint8AVX2)
	registerIntCompares(t, amd64.Equal16AVX2, amd64.GreaterInt16AVX2, amd64.GreaterUint16AVX2)
	registerIntCompares(t, amd64.Equal32AVX2, amd64.GreaterInt32AVX2, amd64.GreaterUint32AVX2)
	registerIntCompares(t, amd64.Equal64AVX2, amd64.GreaterInt64AVX2, amd64.GreaterUint64AVX2)
	registerFloatCompares(t, amd64.EqualFloat32AVX2, amd64.GreaterFloat32AVX2, amd64.GreaterEqualFloat32AVX2)
	registerFloatCompares(t, amd64.EqualFloat64AVX2, amd64.GreaterFloat64AVX2, amd64.GreaterEqualFloat64AVX2)

	registerArithmetic(t, amd64.AddInt8AVX2, amd64.SubtractInt8AVX2, amd64.MultiplyInt8AVX2, amd64.DivideInt8AVX2)
	registerArithmetic(t, amd64.AddInt16AVX2, amd64.SubtractInt16AVX2, amd64.MultiplyInt16AVX2, amd64.DivideInt16AVX2)
	registerArithmetic(t, amd64.AddInt32AVX2, amd64.SubtractInt32AVX2, amd64.MultiplyInt32AVX2, amd64.DivideInt32AVX2)
	registerArithmetic(t, amd64.AddInt64AVX2, amd64.SubtractInt64AVX2, amd64.MultiplyInt64AVX2, amd64.DivideInt64AVX2)
	registerArithmetic(t, amd64.AddUint8AVX2, amd64.SubtractUint8AVX2, amd64.MultiplyUint8AVX2, amd64.DivideUint8AVX2)
	registerArithmetic(t, amd64.AddUint16AVX2, amd64.SubtractUint16AVX2, amd64.MultiplyUint16AVX2, amd64.DivideUint16AVX2)
	registerArithmetic(t, amd64.AddUint32AVX2, amd64.SubtractUint32AVX2, amd64.MultiplyUint32AVX2, amd64.DivideUint32AVX2)
	registerArithmetic(t, amd64.AddUint64AVX2, amd64.SubtractUint64AVX2, amd64.MultiplyUint64AVX2, amd64.DivideUint64AVX2)
	registerArithmetic(t, amd64.AddFloat32AVX2, amd64.SubtractFloat32AVX2, amd64.MultiplyFloat32AVX2, amd64.DivideFloat32AVX2)
	registerArithmetic(t, amd64.AddFloat64AVX2, amd64.SubtractFloat64AVX2, amd64.MultiplyFloat64AVX2, amd64.DivideFloat64AVX2)

	registerCasts(t, amd64.CastAVX2)

	registerFilter(t, amd64.Filter8AVX2)
	registerFilter(t, amd64.Filter16AVX2)
	registerFilter(t, amd64.Filter32AVX2)
	registerFilter(t, amd64.Filter64AVX2)
	if !slowPEXT() {
		registerFilterBits(t, amd64.FilterBitsBMI2)
	}

	registerCopyRanges(t, amd64.CopyRanges32AVX2)
	registerCopyRanges(t, amd64.CopyRanges64AVX2)
	registerTake(t, amd64.Take8By32AVX2)
	registerTake(t, amd64.Take16By32AVX2)
	registerTake(t, amd64.Take32By32AVX2)
	registerTake(t, amd64.Take64By32AVX2)
	registerTakeBits(t, amd64.TakeBitsBy32BMI2)
	registerTake(t, amd64.Take8By64AVX2)
	registerTake(t, amd64.Take16By64AVX2)
	registerTake(t, amd64.Take32By64AVX2)
	registerTake(t, amd64.Take64By64AVX2)
	registerTake(t, amd64.Take128By32AVX2)
	registerTake(t, amd64.Take128By64AVX2)
	registerTakeBits(t, amd64.TakeBitsBy64BMI2)

	registerFill(t, amd64.FillNulls8AVX2)
	registerFill(t, amd64.FillNulls16AVX2)
	registerFill(t, amd64.FillNulls32AVX2)
	registerFill(t, amd64.FillNulls64AVX2)
	registerBitwise(t, &isa.Bitmaps.And, amd64.AndAVX2)
	registerBitwise(t, &isa.Bitmaps.Or, amd64.OrAVX2)
	registerBitwise(t, &isa.Bitmaps.Xor, amd64.XorAVX2)
	registerBitwise(t, &isa.Bitmaps.AndNot, amd64.AndNotAVX2)
	registerShift(t, amd64.ShiftBitsAVX2)
	registerCount(t, amd64.CountBitsAVX2)
}

// registerAVX512 covers the families where it has more to offer than width.
func registerAVX512(t isa.Set) {
	registerSumInts(t, amd64.SumInt8AVX512)
	registerSumInts(t, amd64.SumInt16AVX512)
	registerSumInts(t, amd64.SumInt32AVX512)
	registerSumInts(t, amd64.SumInt64AVX512)
	registerSumInts(t, amd64.SumUint8AVX512)
	registerSumInts(t, amd64.SumUint16AVX512)
	registerSumInts(t, amd64.SumUint32AVX512)
	registerSumInts(t, amd64.SumUint64AVX512)
	registerSumFloats(t, amd64.SumFloat32AVX512)
	registerSumFloats(t, amd64.SumFloat64AVX512)

	registerMinMax(t, amd64.MinInt8AVX512, amd64.MaxInt8AVX512)
	registerMinMax(t, amd64.MinInt16AVX512, amd64.MaxInt16AVX512)
	registerMinMax(t, amd64.MinInt32AVX512, amd64.MaxInt32AVX512)
	registerMinMax(t, amd64.MinInt64AVX512, amd64.MaxInt64AVX512)
	registerMinMax(t, amd64.MinUint8AVX512, amd64.MaxUint8AVX512)
	registerMinMax(t, amd64.MinUint16AVX512, amd64.MaxUint16AVX512)
	registerMinMax(t, amd64.MinUint32AVX512, amd64.MaxUint32AVX512)
	registerMinMax(t, amd64.MinUint64AVX512, amd64.MaxUint64AVX512)
	registerMinMax(t, amd64.MinFloat32AVX512, amd64.MaxFloat32AVX512)
	registerMinMax(t, amd64.MinFloat64AVX512, amd64.MaxFloat64AVX512)

	registerIntCompares(t, amd64.Equal8AVX512, amd64.GreaterInt8AVX512, amd64.GreaterUint8AVX512)
	registerIntCompares(t, amd64.Equal16AVX512, amd64.GreaterInt16AVX512, amd64.GreaterUint16AVX512)
	registerIntCompares(t, amd64.Equal32AVX512, amd64.GreaterInt32AVX512, amd64.GreaterUint32AVX512)
	registerIntCompares(t, amd64.Equal64AVX512, amd64.GreaterInt64AVX512, amd64.GreaterUint64AVX512)
	registerFloatCompares(t, amd64.EqualFloat32AVX512, amd64.GreaterFloat32AVX512, amd64.GreaterEqualFloat32AVX512)
	registerFloatCompares(t, amd64.EqualFloat64AVX512, amd64.GreaterFloat64AVX512, amd64.GreaterEqualFloat64AVX512)

	registerArithmetic(t, amd64.AddInt8AVX512, amd64.SubtractInt8AVX512, amd64.MultiplyInt8AVX512)
	registerArithmetic(t, amd64.AddInt16AVX512, amd64.SubtractInt16AVX512, amd64.MultiplyInt16AVX512)
	registerArithmetic(t, amd64.AddInt32AVX512, amd64.SubtractInt32AVX512, amd64.MultiplyInt32AVX512)
	registerArithmetic(t, amd64.AddInt64AVX512, amd64.SubtractInt64AVX512, amd64.MultiplyInt64AVX512)
	registerArithmetic(t, amd64.AddUint8AVX512, amd64.SubtractUint8AVX512, amd64.MultiplyUint8AVX512)
	registerArithmetic(t, amd64.AddUint16AVX512, amd64.SubtractUint16AVX512, amd64.MultiplyUint16AVX512)
	registerArithmetic(t, amd64.AddUint32AVX512, amd64.SubtractUint32AVX512, amd64.MultiplyUint32AVX512)
	registerArithmetic(t, amd64.AddUint64AVX512, amd64.SubtractUint64AVX512, amd64.MultiplyUint64AVX512)

	registerCasts(t, amd64.CastAVX512)
	registerWide(t)

	registerNearTake(t, amd64.TakeNear8By32AVX512)
	registerNearTake(t, amd64.TakeNear16By32AVX512)
	registerNearTake(t, amd64.TakeNear32By32AVX512)
	registerNearTakeBits(t, amd64.TakeNearBitsBy32AVX512)
	registerNearTake(t, amd64.TakeNear8By64AVX512)
	registerNearTake(t, amd64.TakeNear16By64AVX512)
	registerNearTake(t, amd64.TakeNear32By64AVX512)
	registerNearTakeBits(t, amd64.TakeNearBitsBy64AVX512)

	if cpuid.CPU.Has(cpuid.AVX512VBMI2) {
		registerFilter(t, amd64.Filter8AVX512VBMI2)
		registerFilter(t, amd64.Filter16AVX512VBMI2)
	}
	registerFilter(t, amd64.Filter32AVX512)
	registerFilter(t, amd64.Filter64AVX512)

	registerFill(t, amd64.FillNulls8AVX512)
	registerFill(t, amd64.FillNulls16AVX512)
	registerFill(t, amd64.FillNulls32AVX512)
	registerFill(t, amd64.FillNulls64AVX512)
	if cpuid.CPU.Has(cpuid.AVX512VPOPCNTDQ) {
		registerCount(t, amd64.CountBitsAVX512VPOPCNTDQ)
	}
}
