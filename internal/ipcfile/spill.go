package ipcfile

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/volley/volley/internal/mapping"
	"github.com/volley/volley/internal/pool"
	"github.com/volley/volley/internal/scan"
)

// A spill holds a huge batch, decompressed, in a temporary file that is mapped.
// A buffer can only be decompressed from its start, and the first rows need them all.
type spill struct {
	ctx    context.Context
	file   *scan.TempFile
	mapped *memory.Buffer
	used   int64
	block  []byte
}

// newSpill returns nil if the system cannot give one, and memory must do.
func newSpill(ctx context.Context, size int64) *spill {
	file, err := scan.NewTempFile("batch")
	if err != nil {
		return nil
	}
	mapped, err := mapping.Map(file.File, file.Name(), size)
	if err != nil {
		file.Drop()
		return nil
	}
	mapping.Trim(ctx, mapped, residentBytes)
	return &spill{ctx: ctx, file: file, mapped: mapped, block: make([]byte, 256<<10)}
}

// release leaves the file to the buffers that came from it.
func (s *spill) release() {
	s.file.Drop()
	s.mapped.Release()
}

func (s *spill) fromLZ4(src []byte, size, _ int64, _ memory.Allocator) (*memory.Buffer, error) {
	return streamLZ4(src, func(r io.Reader) (*memory.Buffer, error) { return s.add(r, size) })
}

func (s *spill) fromZstd(src []byte, size, _ int64, _ memory.Allocator) (*memory.Buffer, error) {
	return streamZstd(src, func(r io.Reader) (*memory.Buffer, error) { return s.add(r, size) })
}

// A spillError is no fault of the bytes that are being decompressed.
type spillError struct{ error }

// add takes all that a reader has, which must be size bytes.
func (s *spill) add(r io.Reader, size int64) (*memory.Buffer, error) {
	start := s.used
	if size > int64(s.mapped.Len())-start {
		return nil, scan.ErrTruncated
	}
	for done := int64(0); done < size; {
		block := s.block[:min(size-done, int64(len(s.block)))]
		if _, err := io.ReadFull(r, block); err != nil {
			return nil, err
		}
		_, err := s.file.WriteAt(block, start+done)
		if err = cmp.Or(s.ctx.Err(), err); err != nil {
			return nil, spillError{fmt.Errorf("decompressing a batch into the temporary folder: %w", err)}
		}
		done += int64(len(block))
	}
	if err := expectEnd(r); err != nil {
		return nil, err
	}
	s.used += int64(pool.Padded(int(size)))
	return memory.SliceBuffer(s.mapped, int(start), int(size)), nil
}
