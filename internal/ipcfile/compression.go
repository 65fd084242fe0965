package ipcfile

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"sync"

	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"

	"github.com/volley/volley/internal/pool"
	"github.com/volley/volley/internal/scan"
)

// A decompressor returns exactly size bytes, and takes more than the trusted ones only as they come.
type decompressor func(src []byte, size, trusted int64, mem memory.Allocator) (*memory.Buffer, error)

var decompressors = [...]decompressor{fromLZ4, fromZstd}

// buffer takes a stored buffer, which starts with its plain size, or -1 if the rest is plain.
func (decompress decompressor) buffer(stored *memory.Buffer, mem memory.Allocator) (*memory.Buffer, error) {
	const usualRatio = 32
	size := wordAt(stored.Bytes()[:stored.Len():stored.Len()], 0)
	switch {
	case size == -1:
		return memory.SliceBuffer(stored, 8, stored.Len()-8), nil
	case size == 0:
		return memory.NewBufferBytes(nil), nil
	case size < 0:
		return nil, scan.Invalid("a compressed buffer has a negative size")
	}
	plain, err := decompress(stored.Bytes()[8:], size, max(trustedBytes, usualRatio*int64(stored.Len())), mem)
	if err != nil {
		return nil, scan.Invalid("a buffer does not decompress to its %d bytes: %v", size, err)
	}
	return plain, nil
}

var errLonger = errors.New("there are more")

func readWhole(r io.Reader, size, trusted int64, mem memory.Allocator) (*memory.Buffer, error) {
	plain, err := scan.ReadAll(r, size, trusted, mem)
	if err != nil {
		return nil, err
	}
	// Reading to the end also checks any checksum.
	if _, err = io.ReadFull(r, make([]byte, 1)); !errors.Is(err, io.EOF) {
		plain.Release()
		return nil, cmp.Or(err, errLonger)
	}
	return plain, nil
}

var lz4Readers = sync.Pool{New: func() any { return lz4.NewReader(nil) }}

func fromLZ4(src []byte, size, trusted int64, mem memory.Allocator) (*memory.Buffer, error) {
	r := lz4Readers.Get().(*lz4.Reader)
	r.Reset(bytes.NewReader(src))
	plain, err := readWhole(r, size, trusted, mem)
	r.Reset(nil)
	lz4Readers.Put(r)
	return plain, err
}

// With a concurrency of one, a decoder has no goroutines, and so needs no Close.
var zstdDecoders = sync.Pool{New: func() any {
	const mostWindow = 128 << 20 // as zstd's own decoder allows by default
	decoder, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecodeAllCapLimit(true), zstd.WithDecoderMaxWindow(mostWindow))
	return decoder
}}

func fromZstd(src []byte, size, trusted int64, mem memory.Allocator) (*memory.Buffer, error) {
	decoder := zstdDecoders.Get().(*zstd.Decoder)
	defer zstdDecoders.Put(decoder)
	if size > trusted {
		if err := decoder.Reset(bytes.NewReader(src)); err != nil {
			return nil, err
		}
		defer func() { _ = decoder.Reset(nil) }() // which cannot fail
		return readWhole(decoder, size, trusted, mem)
	}
	plain := pool.NewPaddedBuffer(mem, int(size))
	written, err := decoder.DecodeAll(src, plain.Bytes()[:0:size])
	if err == nil && len(written) != int(size) {
		err = io.ErrUnexpectedEOF
	}
	if err != nil {
		plain.Release()
		return nil, err
	}
	copy(plain.Bytes(), written) // nothing moves, unless the decoder chose other memory
	return plain, nil
}
