package scan

import (
	"cmp"
	"context"
	"io"
	"os"
)

// A TempFile is in the system's temporary folder, and is gone once it is dropped.
type TempFile struct{ *os.File }

// NewTempFile makes a file whose name starts with volley- and its purpose. The caller drops it.
func NewTempFile(purpose string) (*TempFile, error) {
	file, err := os.CreateTemp("", "volley-"+purpose+"-")
	if err != nil {
		return nil, err
	}
	_ = os.Remove(file.Name()) // so that it goes even if the program is killed
	return &TempFile{file}, nil
}

// Drop closes the file.
func (f *TempFile) Drop() {
	_ = f.Close()
	_ = os.Remove(f.Name()) // which some systems allow only now
}

// Copy is io.Copy, but ends with the context.
func Copy(ctx context.Context, dst io.Writer, src io.Reader) error {
	const step = 4 << 20
	for {
		copied, err := io.Copy(dst, io.LimitReader(src, step))
		if err = cmp.Or(err, ctx.Err()); err != nil || copied < step {
			return err
		}
	}
}
