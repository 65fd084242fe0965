package ipcwriter

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/ipcfile"
)

func isDictionary(dtype arrow.DataType) bool { return data.StorageOf(dtype).ID() == arrow.DICTIONARY }

func depthOf(dtype arrow.DataType) (depth int) {
	if encoded, ok := data.StorageOf(dtype).(*arrow.DictionaryType); ok {
		return depthOf(encoded.ValueType)
	}
	for _, child := range data.ChildrenOf(dtype) {
		depth = max(depth, depthOf(child.Type))
	}
	return depth + 1
}

// writable returns the schema in which columns are written.
func writable(schema *arrow.Schema) (*arrow.Schema, error) {
	for _, field := range schema.Fields() {
		if depthOf(field.Type) > ipcfile.MaxDepth {
			return nil, data.InColumn(field.Name, fmt.Errorf("%w: an Arrow schema cannot nest more than %d deep", arrow.ErrNotImplemented, ipcfile.MaxDepth))
		}
	}
	return withDictionariesAs(schema, func(t *arrow.DictionaryType) arrow.DataType { return t }), nil
}

// SchemaText returns a schema as Parquet files store it: a stream's first message, in base64.
func SchemaText(schema *arrow.Schema) (string, error) {
	schema, err := writable(schema)
	if err != nil {
		return "", err
	}
	message := ipc.GetSchemaPayload(schema, memory.DefaultAllocator)
	defer message.Release()
	var stream strings.Builder
	_, err = message.WritePayload(&stream)
	return base64.StdEncoding.EncodeToString([]byte(stream.String())), err
}

// withDictionariesAs replaces each dictionary type, in the order in which [rebuilt] meets them.
func withDictionariesAs(schema *arrow.Schema, replace func(*arrow.DictionaryType) arrow.DataType) *arrow.Schema {
	fields, metadata := schema.Fields(), schema.Metadata()
	for i := range fields {
		fields[i] = fieldWithDictionariesAs(fields[i], replace)
	}
	return arrow.NewSchema(fields, &metadata)
}

// An extension type around a dictionary becomes its storage and the metadata that names it,
// which is how the format stores it anyway.
func fieldWithDictionariesAs(field arrow.Field, replace func(*arrow.DictionaryType) arrow.DataType) arrow.Field {
	if !data.Holds(field.Type, arrow.DICTIONARY) {
		return field
	}
	switch t := field.Type.(type) {
	case arrow.ExtensionType:
		keys := slices.Concat(field.Metadata.Keys(), []string{ipc.ExtensionTypeKeyName, ipc.ExtensionMetadataKeyName})
		values := slices.Concat(field.Metadata.Values(), []string{t.ExtensionName(), t.Serialize()})
		field.Type, field.Metadata = t.StorageType(), arrow.NewMetadata(keys, values)
		return fieldWithDictionariesAs(field, replace)
	case *arrow.DictionaryType:
		field.Type = replace(t)
	default:
		children := data.ChildrenOf(t)
		for i := range children {
			children[i] = fieldWithDictionariesAs(children[i], replace)
		}
		field.Type = data.WithChildren(t, children)
	}
	return field
}
