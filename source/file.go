package source

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/csvfile"
	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/ipcfile"
	"github.com/volley/volley/internal/mapping"
	"github.com/volley/volley/internal/parquetfile"
	"github.com/volley/volley/internal/scan"
)

// A Format is a kind of file.
type Format string

// The formats. Feather v2 is ArrowFile.
const (
	ArrowFile   Format = "Arrow file"
	ArrowStream Format = "Arrow stream"
	Parquet     Format = "Parquet"
	CSV         Format = "CSV"
)

// An entry is what is known of a file before it is opened.
type entry struct {
	name     string
	promise  promise
	folders  []partition
	mayWait  bool // for a writer, as a pipe does
	isShared bool // with the caller, who may have more to read from it
}

// A file is opened afresh for each pass, so that a folder of any size holds few descriptors.
type file struct {
	entry
	number int   // among those listed
	err    error // why it cannot be read, which matters only to a scan that needs it

	format       Format
	isCompressed bool
	size         int64
	schema       *arrow.Schema // for a CSV file, with only the names
	places       []int         // of the table's columns; see place
	sample       []csvfile.Evidence
	isSampled    bool // it is CSV, and has more rows than its sample
	csvColumns   int  // how many its rows use, if that is more than its sample does

	// A pipe is opened once, and waits for its one scan; or it is copied to spool.
	pipe    *bufio.Reader
	waiting atomic.Pointer[openFile]
	spool   *os.File
	closers []func()
}

// place returns where the file has one of the table's columns, or -1.
func (f *file) place(column int) int {
	if column >= len(f.places) {
		return -1
	}
	return f.places[column]
}

const sniffedBytes = 64

func formatOf(start []byte) (Format, error) {
	switch {
	case ipcfile.IsFile(start):
		return ArrowFile, nil
	case ipcfile.IsStream(start):
		return ArrowStream, nil
	case parquetfile.IsParquet(start):
		return Parquet, nil
	case bytes.HasPrefix(start, []byte("FEA1\x00")):
		return "", data.Invalid("it is Feather v1; save it again as Feather v2, which is the Arrow file format")
	case len(start) < 8 && len(start) >= 3 && bytes.HasPrefix([]byte("ARROW1\x00\x00"), start):
		return "", scan.ErrTruncated
	}
	return CSV, nil
}

// An openFile is ready for one scan.
type openFile struct {
	format       Format
	isCompressed bool
	size         int64
	schema       *arrow.Schema
	scan         func(*scan.Scan) error
	csv          *csvfile.File // in place of scan
	mapped       fs.FileInfo   // if it is
	afterJobs    func()        // if set, the reader calls it once they have all succeeded
	closers      []func()
}

func (o *openFile) close() { closeAll(o.closers) }

func closeAll(closers []func()) {
	for _, closer := range slices.Backward(closers) {
		closer()
	}
}

// wrap names the file in an error.
func (f *file) wrap(err error) error {
	if err == nil || strings.HasPrefix(err.Error(), f.name+": ") || errors.As(err, new(*fs.PathError)) && f.spool == nil && f.pipe == nil {
		return err
	}
	return fmt.Errorf("%s: %w", f.name, err)
}

func (f *file) close() {
	if waiting := f.waiting.Swap(nil); waiting != nil {
		waiting.close()
	}
	closeAll(f.closers)
}

var errOnlyOnce = data.Invalid("it can be read only once")

// open is not concurrent the first time, when it may find that the file is a pipe, or copy it.
// With an error it returns a closed file, which has the format if that was found.
func (f *file) open(ctx context.Context, s *Source) (*openFile, error) {
	o := new(openFile)
	if f.pipe != nil && f.format != "" {
		if waiting := f.waiting.Swap(nil); waiting != nil {
			return waiting, nil
		}
		return o, f.wrap(errOnlyOnce)
	}
	if err := scan.Decoding(func() error { return f.openInto(ctx, o, s) }); err != nil {
		o.close()
		return &openFile{format: o.format, isCompressed: o.isCompressed}, f.wrap(err)
	}
	return o, nil
}

func (f *file) openInto(ctx context.Context, o *openFile, s *Source) (err error) {
	if f.pipe != nil {
		return f.openSequential(ctx, o, s, f.pipe)
	}
	handle := f.spool
	if handle == nil {
		if handle, err = os.Open(f.name); err != nil {
			return err
		}
		o.closers = append(o.closers, func() { _ = handle.Close() })
	}
	info, err := handle.Stat()
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() && f.format == "" {
		f.pipe, f.closers, o.closers = bufio.NewReader(handle), o.closers, nil
		return f.openSequential(ctx, o, s, f.pipe)
	}
	contents := bufio.NewReader(io.NewSectionReader(handle, 0, info.Size()))
	start, _ := contents.Peek(sniffedBytes) // an error will come again
	if o.format, err = formatOf(start); err != nil {
		return err
	}
	switch o.size = info.Size(); o.format {
	case CSV:
		return f.openSequential(ctx, o, s, contents)
	case Parquet:
		int96Unit := arrow.Nanosecond
		if len(s.listed) > 1 {
			int96Unit = arrow.Microsecond // since another file may have the year 9999
		}
		opened, err := parquetfile.Open(ctx, handle, o.size, int96Unit)
		if err == nil {
			o.schema, o.scan = opened.Schema, opened.Scan
		}
		return err
	}
	store := ipcfile.Store{Reader: handle, Size: o.size}
	if s.maps && mapping.HasRoom() {
		if store.Mapped, err = mapping.Map(handle, f.name, o.size); err != nil {
			return err
		}
		o.mapped, o.closers = info, append(o.closers, store.Mapped.Release)
	}
	if o.format == ArrowStream {
		return o.useIPC(ipcfile.OpenStream(store))
	}
	return o.useIPC(ipcfile.OpenFile(store))
}

func (o *openFile) useIPC(opened *ipcfile.File, err error) error {
	if err == nil {
		o.schema, o.scan = opened.Schema, opened.Scan
	}
	return err
}
