package source

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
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

// A file is opened afresh for each pass, so that a folder of any size holds few descriptors.
type file struct {
	name   string
	format Format
	size   int64
	schema *arrow.Schema // for a CSV file, with only the names
	places []int         // of the table's columns

	// A pipe is opened once, and waits for its one scan; or it is copied to spool.
	pipe    *bufio.Reader
	waiting atomic.Pointer[openFile]
	spool   *os.File
	closer  io.Closer
}

// list puts the files under each folder in its place, by name. It leaves out those that
// start with . or _, which Spark and others write beside their data.
func (o Options) list(paths []string) (files []*file, err error) {
	if len(paths) == 0 {
		return nil, data.Invalid("no file is named")
	}
	for _, root := range paths {
		if root == "-" && o.Stdin != nil {
			files, o.Stdin = append(files, &file{name: "standard input", pipe: bufio.NewReader(o.Stdin)}), nil
			continue
		}
		before := len(files)
		if files, err = appendFiles(files, root, nil); err != nil {
			return nil, err
		}
		if len(files) == before {
			return nil, fmt.Errorf("%s: %w", root, data.Invalid("the folder has no files"))
		}
	}
	return files, nil
}

func appendFiles(files []*file, path string, within []fs.FileInfo) ([]*file, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case slices.ContainsFunc(within, func(folder fs.FileInfo) bool { return os.SameFile(folder, info) }):
		return nil, fmt.Errorf("%s: %w", path, data.Invalid("it links to a folder that holds it"))
	case !info.IsDir():
		return append(files, &file{name: path}), nil
	}
	entries, err := os.ReadDir(path)
	for _, entry := range entries {
		if err == nil && !strings.HasPrefix(entry.Name(), ".") && !strings.HasPrefix(entry.Name(), "_") {
			files, err = appendFiles(files, filepath.Join(path, entry.Name()), append(within, info))
		}
	}
	return files, err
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
	format  Format
	size    int64
	schema  *arrow.Schema
	scan    func(*scan.Scan) error
	csv     *csvfile.File // in place of scan
	mapped  fs.FileInfo   // if it is
	closers []func()
}

func (o *openFile) close() {
	for _, closer := range o.closers {
		closer()
	}
}

// blame names the file in an error.
func (f *file) blame(err error) error {
	if err == nil || strings.HasPrefix(err.Error(), f.name+": ") || errors.As(err, new(*fs.PathError)) && f.spool == nil && f.pipe == nil {
		return err
	}
	return fmt.Errorf("%s: %w", f.name, err)
}

func (f *file) close() {
	if waiting := f.waiting.Swap(nil); waiting != nil {
		waiting.close()
	}
	if f.closer != nil {
		_ = f.closer.Close() // it was only read
	}
	if f.spool != nil {
		_ = f.spool.Close()
		_ = os.Remove(f.spool.Name()) // which some systems allow only now
	}
}

// open is not concurrent the first time, when it may find that the file is a pipe.
func (f *file) open(s *Source) (*openFile, error) {
	if f.pipe != nil && f.format != "" {
		if waiting := f.waiting.Swap(nil); waiting != nil {
			return waiting, nil
		}
		return nil, f.blame(data.Invalid("it can be read only once"))
	}
	o := new(openFile)
	if err := scan.Decoding(func() error { return f.openInto(o, s) }); err != nil {
		o.close()
		return nil, f.blame(err)
	}
	return o, nil
}

func (f *file) openInto(o *openFile, s *Source) (err error) {
	if f.pipe != nil {
		return f.openPipe(o, s)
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
		f.pipe, f.closer, o.closers = bufio.NewReader(handle), handle, nil
		return f.openPipe(o, s)
	}
	contents := bufio.NewReader(io.NewSectionReader(handle, 0, info.Size()))
	start, _ := contents.Peek(sniffedBytes) // an error will come again
	if o.format, err = formatOf(start); err != nil {
		return err
	}
	switch o.size = info.Size(); o.format {
	case CSV:
		return o.openCSV(contents, s)
	case Parquet:
		opened, err := parquetfile.Open(handle, o.size)
		if err == nil {
			o.schema, o.scan = opened.Schema, opened.Scan
		}
		return err
	}
	store := ipcfile.Store{Reader: handle, Size: o.size}
	if s.maps && mapping.Supported {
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

func (f *file) openPipe(o *openFile, s *Source) (err error) {
	start, err := f.pipe.Peek(sniffedBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if o.format, err = formatOf(start); err != nil {
		return err
	}
	switch o.format {
	case CSV:
		return o.openCSV(f.pipe, s)
	case ArrowStream:
		return o.useIPC(ipcfile.OpenPipe(f.pipe))
	}
	if f.spool, err = os.CreateTemp("", "volley-input-"); err != nil {
		return err
	}
	_ = os.Remove(f.spool.Name()) // so that it goes even if the program is killed
	if _, err := io.Copy(f.spool, f.pipe); err != nil {
		return err
	}
	f.pipe = nil
	return f.openInto(o, s)
}

func (o *openFile) useIPC(opened *ipcfile.File, err error) error {
	if err == nil {
		o.schema, o.scan = opened.Schema, opened.Scan
	}
	return err
}

func (o *openFile) openCSV(contents *bufio.Reader, s *Source) (err error) {
	if o.csv, err = csvfile.Open(contents, &s.options.CSV); err != nil {
		return err
	}
	fields := make([]arrow.Field, len(o.csv.Names))
	for i, name := range o.csv.Names {
		fields[i] = arrow.Field{Name: name, Type: arrow.Null, Nullable: true}
	}
	o.schema, o.closers = arrow.NewSchema(fields, nil), append(o.closers, o.csv.Close)
	return nil
}
