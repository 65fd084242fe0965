//go:build unix

package mapping

import (
	"os"

	"golang.org/x/sys/unix"
)

// Supported reports whether this system can map files.
const Supported = true

func mmap(file *os.File, size int) ([]byte, error) {
	return unix.Mmap(int(file.Fd()), 0, size, unix.PROT_READ, unix.MAP_SHARED)
}

func munmap(bytes []byte) { _ = unix.Munmap(bytes) } // it fails only for what is not mapped
