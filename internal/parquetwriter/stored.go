package parquetwriter

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/ipcwriter"
)

// The keys of the Arrow schemas in a footer. Others refuse a whole file for some layouts in the
// usual one, so that has a plain form of those, and the exact one is then stored beside it.
const usualSchemaKey, exactSchemaKey = "ARROW:schema", "volley:schema"

// storeMetadata puts the table's metadata and its Arrow schema in the footer.
func (w *Writer) storeMetadata() error {
	fields, pairs := w.columns.Fields(), w.columns.Metadata()
	for i, key := range pairs.Keys() {
		if key != usualSchemaKey && key != exactSchemaKey {
			_ = w.file.AppendKeyValueMetadata(key, pairs.Values()[i]) // one that is not UTF-8 is only in the stored schema
		}
	}
	for i := range fields {
		refused := []arrow.Type{arrow.RUN_END_ENCODED, arrow.LIST_VIEW, arrow.LARGE_LIST_VIEW} // by Polars
		if w.nodes[i].hasNullFixedList() {
			refused = append(refused, arrow.FIXED_SIZE_LIST) // by pyarrow
		}
		fields[i] = without(refused, fields[i])
	}
	usual, err := ipcwriter.SchemaText(arrow.NewSchema(fields, &pairs))
	if err == nil && usual != w.exactSchema {
		err = w.file.AppendKeyValueMetadata(exactSchemaKey, w.exactSchema)
	}
	if err != nil {
		return err
	}
	return w.file.AppendKeyValueMetadata(usualSchemaKey, usual)
}

func (n *node) hasNullFixedList() bool {
	return n.isNullFixedList || slices.ContainsFunc(n.children, (*node).hasNullFixedList)
}

// without returns a field with run-end encodings as their values, and other layouts as lists.
// An extension that is stored in one of them is left out.
func without(layouts []arrow.Type, field arrow.Field) arrow.Field {
	if t, ok := field.Type.(*arrow.DictionaryType); ok {
		values := without(layouts, arrow.Field{Type: t.ValueType}).Type
		field.Type = &arrow.DictionaryType{IndexType: t.IndexType, ValueType: values, Ordered: t.Ordered}
	}
	if !data.Holds(field.Type, layouts...) {
		return field
	}
	pairs := field.Metadata.ToMap()
	delete(pairs, ipc.ExtensionTypeKeyName)
	delete(pairs, ipc.ExtensionMetadataKeyName)
	field.Metadata, field.Type = arrow.MetadataFrom(pairs), data.StorageOf(field.Type)
	children := data.ChildrenOf(field.Type)
	for i := range children {
		children[i] = without(layouts, children[i])
	}
	switch id := field.Type.ID(); {
	case !slices.Contains(layouts, id):
		field.Type = data.WithChildren(field.Type, children)
	case id == arrow.RUN_END_ENCODED:
		field.Type = children[1].Type
	case id == arrow.LARGE_LIST_VIEW:
		field.Type = arrow.LargeListOfField(children[0])
	default:
		field.Type = arrow.ListOfField(children[0])
	}
	return field
}
