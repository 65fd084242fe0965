//go:build !unix

package mapping

import (
	"errors"
	"os"
)

// Supported reports whether this system can map files.
const Supported = false

func mmap(*os.File, int) ([]byte, error) { return nil, errors.ErrUnsupported }

func munmap([]byte) {}
