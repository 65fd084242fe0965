//go:build cgo

package cabi

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/volley/volley/internal/data"
)

// arrow-go's importer leaves extension types as metadata, and imports only their storage.
// This file resolves them for a column and through structs, which covers a batch's columns.
// Deeper ones, and those that are not registered, stay as metadata.

func withExtensions(field arrow.Field) (_ arrow.Field, err error) {
	name, _ := field.Metadata.GetValue(ipc.ExtensionTypeKeyName)
	if known := arrow.GetExtensionType(name); known != nil {
		metadata := field.Metadata.ToMap()
		if field.Type, err = known.Deserialize(field.Type, metadata[ipc.ExtensionMetadataKeyName]); err != nil {
			return field, invalid("%s: %v", name, err)
		}
		delete(metadata, ipc.ExtensionTypeKeyName)
		delete(metadata, ipc.ExtensionMetadataKeyName)
		field.Metadata = arrow.MetadataFrom(metadata)
	} else if parent, ok := field.Type.(*arrow.StructType); ok {
		fields := parent.Fields()
		for i := range fields {
			if fields[i], err = withExtensions(fields[i]); err != nil {
				return field, err
			}
		}
		field.Type = arrow.StructOf(fields...)
	}
	return field, nil
}

func withoutExtensions(dtype arrow.DataType) arrow.DataType {
	parent, ok := dtype.(*arrow.StructType)
	if !ok {
		return data.StorageOf(dtype)
	}
	fields := parent.Fields()
	for i := range fields {
		fields[i].Type = withoutExtensions(fields[i].Type)
	}
	return arrow.StructOf(fields...)
}

// relabelled returns data of the type that withoutExtensions was given. The caller releases it.
func relabelled(d arrow.ArrayData, dtype arrow.DataType) arrow.ArrayData {
	parent, isStruct := dtype.(*arrow.StructType)
	if !isStruct && dtype.ID() != arrow.EXTENSION {
		d.Retain()
		return d
	}
	children := d.Children()
	if isStruct {
		children = make([]arrow.ArrayData, len(children))
		for i, child := range d.Children() {
			children[i] = relabelled(child, parent.Field(i).Type)
			defer children[i].Release()
		}
	}
	result := array.NewData(dtype, d.Len(), d.Buffers(), children, d.NullN(), d.Offset())
	if !data.IsNil(d.Dictionary()) {
		result.SetDictionary(d.Dictionary())
	}
	return result
}
