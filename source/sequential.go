package source

import (
	"bufio"
	"bytes"
	"context"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/ipcfile"
	"github.com/volley/volley/internal/scan"
)

// openSequential opens what can be read only from its start: a pipe, text, or a compressed file.
// Formats that start from their end are first copied to a temporary file.
func (f *file) openSequential(ctx context.Context, o *openFile, s *Source, contents *bufio.Reader) error {
	start, err := sniff(contents)
	if err != nil {
		return err
	}
	if !o.isCompressed && (isGzip(start) || isZstd(start)) {
		if o.isCompressed = true; f.pipe != nil && s.options.CopyPipes {
			return f.openCopy(ctx, o, s, contents)
		}
		if contents, err = o.decompress(contents, isGzip(start)); err != nil {
			return err
		}
		return f.openSequential(ctx, o, s, contents)
	}
	if o.format, err = formatOf(start); err != nil {
		return err
	}
	switch copies := f.pipe != nil && s.options.CopyPipes; {
	case o.format == CSV && f.promise == isColumnar:
		return data.Invalid("it is not Arrow or Parquet, as its name says")
	case o.format == CSV && !copies:
		return o.openCSV(contents, s, f.csvColumns)
	case o.format == ArrowStream && (!copies || len(s.listed) == 1):
		return o.openArrowStream(contents, !f.isShared || o.isCompressed)
	}
	return f.openCopy(ctx, o, s, contents)
}

// openArrowStream can make a scan go on past the stream's end mark. A compressor's checksum
// is there, and so are the rows of another stream, if two were concatenated.
func (o *openFile) openArrowStream(contents *bufio.Reader, readsToEnd bool) error {
	opened, err := ipcfile.OpenPipe(contents)
	if o.useIPC(opened, err) == nil && readsToEnd {
		o.scan = func(one *scan.Scan) error {
			if err := opened.Scan(one); err != nil {
				return err
			}
			rest, err := sniff(contents)
			if len(rest) > 0 {
				return data.Invalid("more follows the end of its stream")
			}
			return err
		}
	}
	return err
}

func sniff(contents *bufio.Reader) ([]byte, error) {
	start, err := contents.Peek(sniffedBytes)
	if scan.IsEnd(err) {
		err = nil
	}
	return start, err
}

func isGzip(start []byte) bool { return bytes.HasPrefix(start, []byte("\x1f\x8b")) }

// isZstd also knows a skippable frame, with which parallel compressors start.
func isZstd(start []byte) bool {
	return bytes.HasPrefix(start, []byte("\x28\xb5\x2f\xfd")) || len(start) >= 4 && start[0]>>4 == 5 && string(start[1:4]) == "\x2a\x4d\x18"
}

func (o *openFile) decompress(contents io.Reader, isGzip bool) (*bufio.Reader, error) {
	if isGzip {
		plain, err := gzip.NewReader(contents)
		return bufio.NewReader(decompressor{plain}), decompressionError(err)
	}
	plain, err := zstd.NewReader(contents, zstd.WithDecoderConcurrency(1))
	if err == nil {
		o.closers = append(o.closers, plain.Close)
	}
	return bufio.NewReader(decompressor{plain}), err
}

// A decompressor says that its errors are the file's.
type decompressor struct{ io.Reader }

func (d decompressor) Read(p []byte) (int, error) {
	n, err := d.Reader.Read(p)
	return n, decompressionError(err)
}

func decompressionError(err error) error {
	if err == nil || scan.IsEnd(err) {
		return err
	}
	if err == io.ErrUnexpectedEOF { //nolint:errorlint // an error that only wraps it says more
		return scan.ErrTruncated
	}
	return data.Invalid("decompressing: %w", err)
}

// openCopy copies the rest of the contents to a temporary file, which then stands for this one.
func (f *file) openCopy(ctx context.Context, o *openFile, s *Source, contents io.Reader) error {
	spool, err := scan.NewTempFile("input")
	if err != nil {
		return err
	}
	f.closers = append(f.closers, spool.Drop)
	if err := scan.Copy(ctx, spool.File, contents); err != nil {
		return err
	}
	f.pipe, f.spool, o.isCompressed = nil, spool.File, false
	return f.openInto(ctx, o, s)
}
