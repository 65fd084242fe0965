package parquetfile

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/binary"
	"io"
	"strings"

	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/thrift/lib/go/thrift"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/ipcfile"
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
		return data.Invalid("it is encrypted")
	case magic != "PAR1" || size > contents.Size()-int64(len(tail)):
		return scan.ErrTruncated
	}
	footer := make([]byte, size)
	if _, err := contents.ReadAt(footer, contents.Size()-int64(len(tail))-size); err != nil {
		return err
	}
	protocol := thrift.NewTCompactProtocolConf(&thrift.TMemoryBuffer{Buffer: bytes.NewBuffer(footer)}, &thrift.TConfiguration{MaxMessageSize: int32(min(size+1, 1<<30))})
	if err := thrift.SkipDefaultDepth(context.Background(), protocol, thrift.STRUCT); err != nil {
		return data.Invalid("its footer is damaged: %w", err)
	}
	return nil
}

// checkArrowSchema checks the Arrow schema that a writer may have stored, which arrow-go trusts.
func checkArrowSchema(pairs metadata.KeyValueMetadata) error {
	stored := pairs.FindValue("ARROW:schema")
	if stored == nil {
		return nil
	}
	message, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(*stored, "=\r\n"))
	if err == nil {
		_, err = ipcfile.OpenPipe(bytes.NewReader(message))
	}
	if err != nil {
		return data.Invalid("the Arrow schema in its footer is damaged: %v", err)
	}
	return nil
}
