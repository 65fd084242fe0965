package bench

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

// StartGPUPython starts an interpreter that has CuPy and PyTorch. They use its
// first CUDA device, and their times include Python's overhead.
func StartGPUPython(ctx context.Context, interpreter string) (*Python, error) {
	return startPython(ctx, interpreter, "gpu.py", rawFiles{}, []string{"cupy", "torch"})
}

// rawFiles carries arrays without pyarrow.
type rawFiles struct{}

// A rawColumn is a file of values. Booleans are bits.
type rawColumn struct {
	Path string `json:"path"`
	Type string `json:"type"`
	Rows int    `json:"rows"`
}

// rawTypes are those that NumPy names as Arrow does.
var rawTypes = append([]arrow.DataType{boolean}, numberTypes...)

func (rawFiles) send(folder string, in Input) (request, error) {
	r, arrays := request{}, map[string]arrow.Array{"values": in.Values, "other": in.Other}
	if in.To != nil {
		r["to"] = in.To.Name()
	}
	if in.Scalar != nil {
		value, err := strconv.ParseFloat(in.Scalar.String(), 64)
		if err != nil {
			return nil, fmt.Errorf("%w: a scalar that is not a number", errors.ErrUnsupported)
		}
		r["scalar"] = value
	}
	if q := in.Query; q != nil {
		if r["query"] = strings.TrimSuffix(q.Name, " decimal"); r["query"] != "q6" && q.Name != millionKeys {
			return nil, fmt.Errorf("%w: CuPy and PyTorch race only q6 and the %s", errors.ErrUnsupported, millionKeys)
		}
		for i, col := range q.Table.Columns() {
			arrays[q.Table.ColumnName(i)] = col
		}
	}
	for name, values := range arrays {
		if values == nil {
			continue
		}
		var err error
		if r[name], err = writeRaw(filepath.Join(folder, name), values); err != nil {
			return nil, err
		}
	}
	return r, nil
}

func writeRaw(path string, values arrow.Array) (rawColumn, error) {
	t := values.DataType()
	if t.ID() == arrow.DATE32 {
		t = i32
	}
	if !slices.Contains(rawTypes, t) && t != money || values.NullN() > 0 || values.Data().Offset() > 0 || values.Len() == 0 {
		return rawColumn{}, fmt.Errorf("%w: other types than numbers, nulls, slices and empty arrays", errors.ErrUnsupported)
	}
	return rawColumn{path, t.Name(), values.Len()}, os.WriteFile(path, values.Data().Buffers()[1].Bytes()[:bytesOf(values)], 0o600)
}

// receive returns several columns as structs.
func (rawFiles) receive(_ string, prepared reply) (_ arrow.Array, err error) {
	columns, names := make([]arrow.Array, len(prepared.Columns)), make([]string, len(prepared.Columns))
	for i, raw := range prepared.Columns {
		if columns[i], err = raw.read(); err != nil {
			return nil, err
		}
		names[i] = strconv.Itoa(i)
	}
	if len(columns) == 1 {
		return columns[0], nil
	}
	return array.NewStructArray(columns, names)
}

func (raw rawColumn) read() (arrow.Array, error) {
	at := slices.IndexFunc(rawTypes, func(t arrow.DataType) bool { return t.Name() == raw.Type })
	if at < 0 {
		return nil, fmt.Errorf("the answer has type %s", raw.Type)
	}
	contents, err := os.ReadFile(raw.Path)
	if err != nil {
		return nil, err
	}
	return array.MakeFromData(array.NewData(rawTypes[at], raw.Rows, []*memory.Buffer{nil, memory.NewBufferBytes(contents)}, nil, 0, 0)), nil
}
