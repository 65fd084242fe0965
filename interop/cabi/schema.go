package cabi

// #include "callbacks.h"
import "C"

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/cdata"

	"github.com/volley/volley"
	"github.com/volley/volley/internal/data"
	_ "github.com/volley/volley/interop/tensor" // registers the tensor types
)

// FieldOf returns the field that describes a column, or a batch as a struct.
func FieldOf(d volley.Data) arrow.Field {
	if col, ok := d.(volley.Column); ok {
		return arrow.Field{Type: col.DataType(), Nullable: true}
	}
	return batchField(d.(interface{ Schema() *arrow.Schema }).Schema())
}

func batchField(schema *arrow.Schema) arrow.Field {
	return arrow.Field{Type: arrow.StructOf(schema.Fields()...), Metadata: schema.Metadata()}
}

// BatchSchema returns the schema of the batches that a field describes, or nil for a column.
func BatchSchema(field arrow.Field) *arrow.Schema {
	if columns, ok := field.Type.(*arrow.StructType); ok && !field.Nullable {
		return arrow.NewSchema(columns.Fields(), &field.Metadata)
	}
	return nil
}

// ExportField fills out with a field.
func ExportField(field arrow.Field, out *Schema) (err error) {
	defer recovered(&err) // arrow-go panics on a type that it cannot export
	// arrow-go exports a whole field only as a child, so the child is moved out of a parent.
	parent := (*C.struct_ArrowSchema)(C.calloc(1, C.sizeof_struct_ArrowSchema))
	defer C.free(unsafe.Pointer(parent))
	cdata.ExportArrowSchema(arrow.NewSchema([]arrow.Field{field}, nil), (*Schema)(unsafe.Pointer(parent)))
	C.memcpy(unsafe.Pointer(out), unsafe.Pointer(*parent.children), C.sizeof_struct_ArrowSchema)
	(*parent.children).release = nil
	cdata.ReleaseCArrowSchema((*Schema)(unsafe.Pointer(parent)))
	C.cabi_guard_schema((*C.struct_ArrowSchema)(unsafe.Pointer(out)))
	return nil
}

// ImportField reads a field, and releases in.
func ImportField(in *Schema) (field arrow.Field, err error) {
	defer recovered(&err)
	if in == nil || (*C.struct_ArrowSchema)(unsafe.Pointer(in)).release == nil {
		return field, invalid("the schema is null or released")
	}
	defer cdata.ReleaseCArrowSchema(in)
	if !nestsWithin((*C.struct_ArrowSchema)(unsafe.Pointer(in)), data.MaxDepth) {
		return field, fmt.Errorf("volley: %w", data.ErrTooDeep)
	}
	if field, err = cdata.ImportCArrowField(in); err != nil {
		return field, invalid("%v", err)
	}
	return withExtensions(field)
}

// nestsWithin keeps a very deep or circular schema from overflowing the stack of arrow-go's
// importer, which reports any other fault.
func nestsWithin(schema *C.struct_ArrowSchema, levels int) bool {
	if schema == nil {
		return true
	}
	var children []*C.struct_ArrowSchema
	if schema.children != nil && schema.n_children > 0 {
		children = unsafe.Slice(schema.children, schema.n_children)
	}
	isTooDeep := func(child *C.struct_ArrowSchema) bool { return !nestsWithin(child, levels-1) }
	return levels >= 0 && !isTooDeep(schema.dictionary) && !slices.ContainsFunc(children, isTooDeep)
}
