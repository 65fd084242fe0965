//go:build !purego && !noasm

package amd64

import "github.com/volley/volley/kernels"

// Unlike the other AVX-512 loops, those on 16-byte values take only whole blocks.

//go:noescape
func Narrow128AVX512(dst []int64, src [][2]uint64) bool

// CheckViewsAVX512 may stop up to 15 rows before the view that is out of range.
//
//go:noescape
func CheckViewsAVX512(views []kernels.View, sizes []uint32) int

//go:noescape
func ViewKeysAVX512(keys []uint64, views []kernels.View, k kernels.Keying)
