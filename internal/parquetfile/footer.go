package parquetfile

import (
	"bytes"
	"context"
	"encoding/binary"
	"io"

	"github.com/apache/thrift/lib/go/thrift"

	"github.com/volley/volley/internal/scan"
)

// checkFooter steps over the footer without decoding it, which shows that every list
// is as long as it says. The decoder allocates on that word alone.
func checkFooter(contents *io.SectionReader) error {
	var tail [8]byte
	if _, err := contents.ReadAt(tail[:], contents.Size()-int64(len(tail))); err != nil {
		return scan.ErrTruncated
	}
	size := int64(binary.LittleEndian.Uint32(tail[:]))
	switch magic := string(tail[4:]); {
	case magic == "PARE":
		return scan.Invalid("it is encrypted")
	case magic != "PAR1" || size > contents.Size()-int64(len(tail)):
		return scan.ErrTruncated
	}
	footer := make([]byte, size)
	if _, err := contents.ReadAt(footer, contents.Size()-int64(len(tail))-size); err != nil {
		return err
	}
	protocol := thrift.NewTCompactProtocolConf(&thrift.TMemoryBuffer{Buffer: bytes.NewBuffer(footer)}, &thrift.TConfiguration{MaxMessageSize: int32(min(size+1, 1<<30))})
	if err := thrift.SkipDefaultDepth(context.Background(), protocol, thrift.STRUCT); err != nil {
		return scan.Invalid("its footer is damaged: %w", err)
	}
	return nil
}
