//go:build !purego && !noasm

package arm64

//go:noescape
func Take8By32NEON(dst, src []uint8, indices []uint32) int

//go:noescape
func Take16By32NEON(dst, src []uint16, indices []uint32) int

//go:noescape
func Take32By32NEON(dst, src []uint32, indices []uint32) int

//go:noescape
func Take64By32NEON(dst, src []uint64, indices []uint32) int

//go:noescape
func Take8By64NEON(dst, src []uint8, indices []uint64) int

//go:noescape
func Take16By64NEON(dst, src []uint16, indices []uint64) int

//go:noescape
func Take32By64NEON(dst, src []uint32, indices []uint64) int

//go:noescape
func Take64By64NEON(dst, src []uint64, indices []uint64) int

//go:noescape
func TakeBitsBy32NEON(dst, src []byte, offset int, indices []uint32)

//go:noescape
func TakeBitsBy64NEON(dst, src []byte, offset int, indices []uint64)

//go:noescape
func Take128By32NEON(dst, src [][2]uint64, indices []uint32) int

//go:noescape
func Take128By64NEON(dst, src [][2]uint64, indices []uint64) int
