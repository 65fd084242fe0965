package ipcfile

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/pool"
	"github.com/volley/volley/internal/scan"
)

// A loader makes the columns of a batch. Its metadata lists a node for each array and
// then its children, and each array's buffers in the same order.
type loader struct {
	*reading
	known dictionaries
	held  []data.Data
	spill *spill // if the batch is too large to decompress in memory

	message                        *message
	rows                           int64
	nodes, buffers, variadicCounts []byte // those still to come
	decompress                     decompressor
	unread                         int64 // bytes of the body
}

func (r *reading) newLoader(known dictionaries) *loader { return &loader{reading: r, known: known} }

func (l *loader) release() {
	data.ReleaseAll(&l.held)
	if l.spill != nil {
		l.spill.release()
	}
}

func (l *loader) start(m *message, batch table) (err error) {
	l.message, l.rows, l.unread = m, batch.int64At(batchRows), m.size
	l.nodes, l.buffers, l.variadicCounts = batch.bytesAt(batchNodes, 16), batch.bytesAt(batchBuffers, 16), batch.bytesAt(batchVariadicCounts, 8)
	if l.decompress, err = decompressorOf(m, batch, l.spill); err != nil {
		return err
	}
	if l.rows < 0 || l.rows > scan.MaxRows || len(l.nodes) > 0 && wordAt(l.nodes, 0) != l.rows {
		return data.Invalid("a batch claims %d rows", l.rows)
	}
	return nil
}

// next takes an array's node and its buffers from the lists.
func (l *loader) next(storage arrow.DataType) (rows, nulls int64, buffers []byte) {
	count := int64(2)
	switch storage.ID() {
	case arrow.NULL, arrow.RUN_END_ENCODED:
		count = 0
	case arrow.STRUCT, arrow.FIXED_SIZE_LIST, arrow.SPARSE_UNION:
		count = 1
	case arrow.STRING, arrow.BINARY, arrow.LARGE_STRING, arrow.LARGE_BINARY, arrow.LIST_VIEW, arrow.LARGE_LIST_VIEW:
		count = 3
	case arrow.STRING_VIEW, arrow.BINARY_VIEW:
		count, l.variadicCounts = 2+int64(uint32(wordAt(l.variadicCounts, 0))), l.variadicCounts[8:]
	}
	rows, nulls, l.nodes = wordAt(l.nodes, 0), wordAt(l.nodes, 1), l.nodes[16:]
	if arrow.IsUnion(storage.ID()) && l.message.version() == version4 {
		if l.buffers = l.buffers[16:]; nulls != 0 {
			panic("a union has nulls of its own, as only Arrow before 1.0 allowed")
		}
	}
	buffers, l.buffers = l.buffers[:16*count:len(l.buffers)], l.buffers[16*count:]
	return rows, nulls, buffers
}

func (l *loader) skip(dtype arrow.DataType) {
	l.next(data.StorageOf(dtype))
	for _, field := range data.ChildrenOf(dtype) {
		l.skip(field.Type)
	}
}

// plainBytes skips a column, and returns the size that its buffers claim, up to most.
func (l *loader) plainBytes(dtype arrow.DataType, most int64) (total int64) {
	described := l.buffers
	l.skip(dtype)
	for described = described[:len(described)-len(l.buffers)]; len(described) > 0; described = described[16:] {
		size := wordAt(described, 1)
		if l.decompress != nil && size >= 8 {
			if claim, err := l.message.store.copyOf(l.message.offset+wordAt(described, 0), 8); err == nil { // else loading will say why
				size = max(size, wordAt(claim, 0))
			}
		}
		total += min(max(size, 0), most-total)
	}
	return total
}

// column returns a valid array, which the loader holds.
func (l *loader) column(dtype arrow.DataType, ids idTree) (arrow.Array, error) {
	d, err := l.load(dtype, ids)
	if err != nil {
		return nil, err
	}
	if int64(d.Len()) != l.rows {
		return nil, data.Invalid("it has %d rows, in a batch of %d", d.Len(), l.rows)
	}
	if err := scan.Validate(d); err != nil {
		return nil, err
	}
	column := array.MakeFromData(d)
	l.held = append(l.held, column)
	return column, nil
}

func (l *loader) load(dtype arrow.DataType, ids idTree) (*array.Data, error) {
	storage := data.StorageOf(dtype)
	rows, nulls, described := l.next(storage)
	if rows < 0 || rows > scan.MaxRows || nulls < 0 || nulls > rows {
		return nil, data.Invalid("an array claims %d rows and %d nulls", rows, nulls)
	}
	var buffers []*memory.Buffer
	if !data.HasValidityBitmap(storage) {
		if buffers, nulls = append(buffers, nil), 0; storage.ID() == arrow.NULL {
			nulls = rows
		}
	} else if nulls == 0 {
		buffers, described = append(buffers, nil), described[16:]
	}
	for ; len(described) > 0; described = described[16:] {
		buffer, err := l.buffer(wordAt(described, 0), wordAt(described, 1))
		if err != nil {
			return nil, err
		}
		if l.isBigEndian {
			swapBytes(storage, len(buffers), buffer.Bytes())
		}
		buffers = append(buffers, buffer)
	}
	var children []arrow.ArrayData
	for i, field := range data.ChildrenOf(storage) {
		child, err := l.load(field.Type, ids.children[i])
		if err != nil {
			return nil, err
		}
		children = append(children, child)
	}
	d := array.NewData(dtype, int(rows), buffers, children, int(nulls), 0)
	if l.held = append(l.held, d); storage.ID() == arrow.DICTIONARY {
		values := l.known[ids.id]
		if values == nil || !arrow.TypeEqual(values.DataType(), storage.(*arrow.DictionaryType).ValueType) {
			return nil, data.Invalid("two types share a dictionary")
		}
		d.SetDictionary(values.Data())
	}
	return d, nil
}

// buffer returns an aligned buffer, which the loader holds. In a big-endian file it can be written to.
func (l *loader) buffer(offset, length int64) (buffer *memory.Buffer, err error) {
	if l.unread -= length; offset < 0 || length < 0 || length > l.message.size || offset > l.message.size-length || l.unread < 0 {
		return nil, data.Invalid("a buffer is outside its batch")
	}
	if length == 0 {
		return memory.NewBufferBytes(nil), nil
	}
	if buffer, err = l.message.store.read(l.message.offset+offset, length, l.scan.Mem); err != nil {
		return nil, err
	}
	if l.held = append(l.held, buffer); l.decompress != nil {
		if buffer, err = l.decompress.buffer(buffer, l.scan.Mem); err != nil {
			return nil, err
		}
		l.held = append(l.held, buffer)
	}
	if buffer.Parent() != nil && (l.isBigEndian || (l.message.offset+offset)%8 != 0) {
		shared := buffer.Bytes()
		buffer = pool.NewPaddedBuffer(l.scan.Mem, len(shared))
		l.held = append(l.held, buffer)
		copy(buffer.Bytes(), shared)
	}
	return buffer, nil
}
