package parquetfile

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"io"

	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/thrift/lib/go/thrift"
)

// A fieldPath names a field of parquet.thrift's PageHeader, or of a struct in it.
type fieldPath [2]int16

var (
	plainBytes, storedBytes          = fieldPath{0, 2}, fieldPath{0, 3}
	dictionaryValues                 = fieldPath{7, 1}
	definitionBytes, repetitionBytes = fieldPath{8, 5}, fieldPath{8, 6}
	isCompressed                     = fieldPath{8, 7}
)

var errDamagedPage = errors.New("the header of a page is damaged")

// checkPages walks a column chunk. The decoders allocate what its headers ask for, and
// Snappy's what its own says, so each is held against the bytes that are there.
func (f *File) checkPages(chunk *metadata.ColumnChunkMetaData) error {
	at := chunk.DataPageOffset()
	if chunk.HasDictionaryPage() && chunk.DictionaryPageOffset() > 0 {
		at = min(at, chunk.DictionaryPageOffset())
	}
	end := at + chunk.TotalCompressedSize()
	if at < 0 || end < at || end > f.contents.Size() {
		return errors.New("it lies outside the file")
	}
	buffered := bufio.NewReaderSize(nil, 512)
	for at < end {
		rest := io.NewSectionReader(f.contents, at, f.contents.Size()-at)
		buffered.Reset(rest)
		sizes := map[fieldPath]int64{isCompressed: 1}
		protocol := thrift.NewTCompactProtocolConf(&thrift.StreamTransport{Reader: buffered}, &thrift.TConfiguration{MaxMessageSize: int32(min(rest.Size(), 1<<30))})
		if readNumbers(protocol, 0, sizes) != nil {
			return errDamagedPage
		}
		read, _ := rest.Seek(0, io.SeekCurrent) // which cannot fail
		body, plain, stored := at+read-int64(buffered.Buffered()), sizes[plainBytes], sizes[storedBytes]
		levels := sizes[definitionBytes] + sizes[repetitionBytes]
		if min(plain, stored, sizes[definitionBytes], sizes[repetitionBytes], sizes[dictionaryValues]) < 0 || levels > stored ||
			stored > f.contents.Size()-body || plain > max(1<<20, mostExpansion*stored) || sizes[dictionaryValues] > 8*plain {
			return errDamagedPage
		}
		if chunk.Compression() == compress.Codecs.Snappy && sizes[isCompressed] != 0 && levels < stored {
			var start [binary.MaxVarintLen32]byte
			_, _ = f.contents.ReadAt(start[:], body+levels) // the footer follows, so there is no end to meet
			if claimed, length := binary.Uvarint(start[:]); length <= 0 || claimed > uint64(plain) {
				return errDamagedPage
			}
		}
		at = body + stored
	}
	return nil
}

// readNumbers reads a struct, and keeps its 32-bit and boolean fields, and those of its structs.
func readNumbers(p thrift.TProtocol, outer int16, numbers map[fieldPath]int64) error {
	ctx := context.Background()
	_, err := p.ReadStructBegin(ctx)
	for err == nil {
		var kind thrift.TType
		var id int16
		switch _, kind, id, err = p.ReadFieldBegin(ctx); {
		case err != nil:
		case kind == thrift.STOP:
			return p.ReadStructEnd(ctx)
		case kind == thrift.I32:
			var v int32
			v, err = p.ReadI32(ctx)
			numbers[fieldPath{outer, id}] = int64(v)
		case kind == thrift.BOOL:
			var v bool
			if v, err = p.ReadBool(ctx); !v {
				numbers[fieldPath{outer, id}] = 0
			}
		case kind == thrift.STRUCT && outer == 0 && id != 0:
			err = readNumbers(p, id, numbers)
		default:
			err = thrift.SkipDefaultDepth(ctx, p, kind)
		}
	}
	return err
}
