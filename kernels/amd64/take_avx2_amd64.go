//go:build !purego && !noasm

package amd64

//go:noescape
func Take8By32AVX2(dst, src []uint8, indices []uint32) int

//go:noescape
func Take16By32AVX2(dst, src []uint16, indices []uint32) int

//go:noescape
func Take32By32AVX2(dst, src []uint32, indices []uint32) int

//go:noescape
func Take64By32AVX2(dst, src []uint64, indices []uint32) int

//go:noescape
func Take8By64AVX2(dst, src []uint8, indices []uint64) int

//go:noescape
func Take16By64AVX2(dst, src []uint16, indices []uint64) int

//go:noescape
func Take32By64AVX2(dst, src []uint32, indices []uint64) int

//go:noescape
func Take64By64AVX2(dst, src []uint64, indices []uint64) int

//go:noescape
func TakeBitsBy32BMI2(dst, src []byte, offset int, indices []uint32)

//go:noescape
func TakeBitsBy64BMI2(dst, src []byte, offset int, indices []uint64)

//go:noescape
func Take128By32AVX2(dst, src [][2]uint64, indices []uint32) int

//go:noescape
func Take128By64AVX2(dst, src [][2]uint64, indices []uint64) int
