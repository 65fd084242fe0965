package ipcfile

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"strings"
	"sync"

	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/pool"
	"github.com/volley/volley/internal/scan"
)

// A decompressor returns exactly size bytes, and takes more than the trusted ones only as they come.
type decompressor func(src []byte, size, trusted int64, mem memory.Allocator) (*memory.Buffer, error)

// decompressorOf returns nil for a batch that is not compressed. Arrow 0.17, which had no
// field for the codec yet, named it in the message's metadata. The spill may be nil.
func decompressorOf(m *message, batch table, into *spill) (decompressor, error) {
	codec := "uncompressed"
	if batch.has(batchCompression) {
		codec = map[byte]string{0: "lz4", 1: "zstd"}[batch.tableAt(batchCompression).byteAt(0)]
	} else {
		m.tablesAt(messageMetadata, func(pair table) {
			if m.version() == version4 && string(pair.bytesAt(pairKey, 1)) == "ARROW:experimental_compression" {
				codec = strings.ToLower(string(pair.bytesAt(pairValue, 1)))
			}
		})
	}
	switch codec {
	case "uncompressed":
		return nil, nil
	case "lz4", "lz4_frame":
		if into != nil {
			return into.fromLZ4, nil
		}
		return fromLZ4, nil
	case "zstd":
		if into != nil {
			return into.fromZstd, nil
		}
		return fromZstd, nil
	}
	return nil, data.Invalid("it is compressed with neither LZ4 nor zstd")
}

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
		return nil, data.Invalid("a compressed buffer has a negative size")
	}
	plain, err := decompress(stored.Bytes()[8:], size, max(trustedBytes, usualRatio*int64(stored.Len())), mem)
	if failure := (spillError{}); errors.As(err, &failure) {
		return nil, failure.error
	}
	if err != nil {
		return nil, data.Invalid("a buffer does not decompress to its %d bytes: %v", size, err)
	}
	return plain, nil
}

// expectEnd reads to the end, which also checks any checksum.
func expectEnd(r io.Reader) error {
	if _, err := io.ReadFull(r, make([]byte, 1)); !scan.IsEnd(err) {
		return cmp.Or(err, errors.New("there are more"))
	}
	return nil
}

func readWhole(r io.Reader, size, trusted int64, mem memory.Allocator) (*memory.Buffer, error) {
	plain, err := scan.ReadAll(r, size, trusted, mem)
	if err != nil {
		return nil, err
	}
	defer plain.Release()
	if err := expectEnd(r); err != nil {
		return nil, err
	}
	plain.Retain()
	return plain, nil
}

var lz4Readers = sync.Pool{New: func() any { return lz4.NewReader(nil) }}

func fromLZ4(src []byte, size, trusted int64, mem memory.Allocator) (*memory.Buffer, error) {
	if size <= trusted {
		plain := pool.NewPaddedBuffer(mem, int(size))
		defer plain.Release() // also if src faults
		if fromPlainLZ4(plain.Bytes(), src) {
			plain.Retain()
			return plain, nil
		}
	}
	return streamLZ4(src, func(r io.Reader) (*memory.Buffer, error) { return readWhole(r, size, trusted, mem) })
}

func streamLZ4(src []byte, read func(io.Reader) (*memory.Buffer, error)) (*memory.Buffer, error) {
	r := lz4Readers.Get().(*lz4.Reader)
	r.Reset(bytes.NewReader(src))
	plain, err := read(r)
	r.Reset(nil)
	lz4Readers.Put(r)
	return plain, err
}

// fromPlainLZ4 decodes one frame without checksums straight into dst, and reports whether
// that filled it. The library's reader copies each block, and twice if blocks are linked.
func fromPlainLZ4(dst, frame []byte) bool {
	const magic, version, independent, hasSize, isStored, window = "\x04\x22\x4d\x18", 0x40, 0x20, 0x08, 1 << 31, 64 << 10
	if len(frame) < 15 || string(frame[:4]) != magic || frame[4]&^(independent|hasSize) != version {
		return false
	}
	for done, rest := 0, frame[7+frame[4]&hasSize:]; len(rest) >= 4; {
		header := binary.LittleEndian.Uint32(rest)
		length := int(header &^ isStored)
		if rest = rest[4:]; header == 0 || length > len(rest) {
			return header == 0 && len(rest) == 0 && done == len(dst)
		}
		written, err := length, error(nil)
		if header&isStored == 0 {
			written, err = lz4.UncompressBlockWithDict(rest[:length], dst[done:], dst[max(done-window, 0):done])
		} else if copy(dst[done:], rest[:length]) < length {
			return false
		}
		if done, rest = done+written, rest[length:]; err != nil {
			return false
		}
	}
	return false
}

// With a concurrency of one, a decoder has no goroutines, and so needs no Close.
var zstdDecoders = sync.Pool{New: func() any {
	const mostWindow = 128 << 20 // as zstd's own decoder allows by default
	decoder, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecodeAllCapLimit(true), zstd.WithDecoderMaxWindow(mostWindow))
	return decoder
}}

func fromZstd(src []byte, size, trusted int64, mem memory.Allocator) (*memory.Buffer, error) {
	if size > trusted {
		return streamZstd(src, func(r io.Reader) (*memory.Buffer, error) { return readWhole(r, size, trusted, mem) })
	}
	return withZstd(func(decoder *zstd.Decoder) (*memory.Buffer, error) { return decodeZstd(decoder, src, size, mem) })
}

func streamZstd(src []byte, read func(io.Reader) (*memory.Buffer, error)) (*memory.Buffer, error) {
	return withZstd(func(decoder *zstd.Decoder) (*memory.Buffer, error) {
		if err := decoder.Reset(bytes.NewReader(src)); err != nil {
			return nil, err
		}
		return read(decoder)
	})
}

func withZstd(decode func(*zstd.Decoder) (*memory.Buffer, error)) (*memory.Buffer, error) {
	decoder := zstdDecoders.Get().(*zstd.Decoder)
	plain, err := decode(decoder)
	if err == nil && decoder.Reset(nil) == nil { // one that has failed, or met a fault, is dropped
		zstdDecoders.Put(decoder)
	}
	return plain, err
}

func decodeZstd(decoder *zstd.Decoder, src []byte, size int64, mem memory.Allocator) (*memory.Buffer, error) {
	const slack = 64 // with which the decoder takes its quicker loop
	plain := pool.NewPaddedBuffer(mem, int(size)+slack)
	defer plain.Release()
	written, err := decoder.DecodeAll(src, plain.Bytes()[:0:size+slack])
	if err == nil && len(written) != int(size) {
		err = io.ErrUnexpectedEOF
	}
	if err != nil {
		return nil, err
	}
	copy(plain.Bytes(), written) // nothing moves, unless the decoder chose other memory
	clear(plain.Bytes()[size:])
	plain.ResizeNoShrink(int(size))
	plain.Retain()
	return plain, nil
}
