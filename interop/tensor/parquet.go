package tensor

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
)

// ForParquet returns a batch that arrow-go's Parquet writer accepts, which a column
// of tensors is not: each such column becomes its storage, without a copy, and its
// field's metadata names the type. Written with pqarrow.WithStoreSchema, it reads
// back as tensors. The caller releases the result.
func ForParquet(batch arrow.RecordBatch) arrow.RecordBatch {
	fields, columns := batch.Schema().Fields(), make([]arrow.Array, batch.NumCols())
	for i, col := range batch.Columns() {
		switch columns[i] = col; col.(type) {
		case *FixedShapeArray, *VariableShapeArray:
			tensors := col.(array.ExtensionArray)
			dtype, metadata := tensors.ExtensionType(), fields[i].Metadata.ToMap()
			metadata[ipc.ExtensionTypeKeyName], metadata[ipc.ExtensionMetadataKeyName] = dtype.ExtensionName(), dtype.Serialize()
			columns[i], fields[i].Type, fields[i].Metadata = tensors.Storage(), dtype.StorageType(), arrow.MetadataFrom(metadata)
		}
	}
	metadata := batch.Schema().Metadata()
	return array.NewRecordBatch(arrow.NewSchema(fields, &metadata), columns, batch.NumRows())
}
