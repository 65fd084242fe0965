//go:build unix

package guard

import (
	"os"

	"golang.org/x/sys/unix"
)

func mapRegion(size int) region {
	page := os.Getpagesize()
	all, err := unix.Mmap(-1, 0, size+2*page, unix.PROT_NONE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		panic(err)
	}
	usable := all[page : page+size : page+size]
	if err := unix.Mprotect(usable, unix.PROT_READ|unix.PROT_WRITE); err != nil {
		panic(err)
	}
	return usable
}
