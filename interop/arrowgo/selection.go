package arrowgo

import (
	"context"
	"errors"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/compute"
	"github.com/apache/arrow-go/v18/arrow/compute/exec"

	"github.com/volley/volley"
	"github.com/volley/volley/internal/data"
)

func filterOptions(options compute.FunctionOptions) (_ []volley.FilterOption, known bool) {
	given, ok := optionsOf(options, *compute.DefaultFilterOptions())
	if given.NullSelection == compute.SelectionEmitNulls {
		return []volley.FilterOption{volley.KeepNulls()}, ok
	}
	return nil, ok && given.NullSelection == compute.SelectionDropNulls
}

func filter(ctx context.Context, options compute.FunctionOptions, args []compute.Datum) (compute.Datum, error) {
	record, isRecord := args[0].(*compute.RecordDatum)
	if !isRecord {
		return filterColumn(ctx, options, args)
	}
	how, ok := filterOptions(options)
	if !ok || args[1].Kind() != compute.KindArray || !isBoolean(typeOf(args[1])) {
		return nil, errPassOn
	}
	mask := columnOf(args[1])
	defer mask.Release()
	batch := record.Value
	if annotated, ok := batch.(arrow.RecordBatchWithMetadata); ok && annotated.Metadata().Len() > 0 {
		batch = array.NewRecordBatch(batch.Schema(), batch.Columns(), batch.NumRows()) // arrow-go's result has none
		defer batch.Release()
	}
	return orPassOn(datumOf(volley.Filter(ctx, batch, mask, how...)))
}

func filterColumn(ctx context.Context, options compute.FunctionOptions, args []compute.Datum) (compute.Datum, error) {
	how, ok := filterOptions(options)
	if !ok {
		return nil, errPassOn
	}
	// Booleans are served whatever the chunk size, since arrow-go filters those with nulls wrongly.
	if dtype := typeOf(args[0]); !keepsRowsTogether(ctx) && dtype != nil && arrowGoSelects(dtype, 0) && !isBoolean(data.StorageOf(dtype)) {
		return nil, errPassOn
	}
	return selectRows(args, isBoolean, func(values, mask volley.Column) (compute.Datum, error) {
		if !slices.ContainsFunc(args, isChunked) || values.Len() != mask.Len() || values.Len() == 0 {
			result, err := volley.Filter(ctx, values, mask, how...)
			return datumLike(args, result, err)
		}
		aligned := exec.RechunkArraysConsistently([][]arrow.Array{chunksOf(values), chunksOf(mask)})
		defer func() {
			for _, chunk := range slices.Concat(aligned...) {
				chunk.Release()
			}
		}()
		return chunkwise(values.DataType(), len(aligned[0]), func(part int) (volley.Column, error) {
			return volley.Filter[volley.Column](ctx, aligned[0][part], aligned[1][part], how...)
		})
	})
}

func takeColumn(ctx context.Context, options compute.FunctionOptions, args []compute.Datum) (compute.Datum, error) {
	given, ok := optionsOf(options, *compute.DefaultTakeOptions())
	if !ok {
		return nil, errPassOn
	}
	var outOfRange error
	result, err := selectRows(args, isInteger, func(values, indices volley.Column) (result compute.Datum, err error) {
		if isChunked(args[1]) {
			parts := chunksOf(indices)
			result, err = chunkwise(values.DataType(), len(parts), func(part int) (volley.Column, error) { return volley.Take(ctx, values, parts[part]) })
		} else {
			result, err = datumOf(volley.Take(ctx, values, indices))
		}
		if errors.Is(err, arrow.ErrIndex) {
			outOfRange = err
		}
		return result, err
	})
	if outOfRange != nil && !given.BoundsCheck {
		return nil, outOfRange // arrow-go would panic, where nobody can recover
	}
	return result, err
}

// selectRows runs a filter or take on two columns. Volley's error stands where
// arrow-go could not have run at all.
func selectRows(args []compute.Datum, selects typeTest, run func(values, selector volley.Column) (compute.Datum, error)) (compute.Datum, error) {
	if !isColumnOf(args[0], isAny) || !isColumnOf(args[1], selects) {
		return nil, errPassOn
	}
	values, selector := columnOf(args[0]), columnOf(args[1])
	defer values.Release()
	defer selector.Release()
	result, err := run(values, selector)
	if err != nil && arrowGoSelects(values.DataType(), 0) {
		return nil, errPassOn
	}
	return result, err
}

// datumLike is datumOf, with a chunked result if any argument is chunked.
func datumLike(args []compute.Datum, result volley.Data, err error) (compute.Datum, error) {
	if single, ok := result.(arrow.Array); ok && slices.ContainsFunc(args, isChunked) {
		defer single.Release()
		result = arrow.NewChunked(single.DataType(), []arrow.Array{single})
	}
	return datumOf(result, err)
}

// arrowGoSelects is false for a type with a layout, at any depth, that arrow-go's
// filter or take refuses or panics on.
func arrowGoSelects(dtype arrow.DataType, depth int) bool {
	if depth > data.MaxDepth {
		return false
	}
	switch t := data.StorageOf(dtype).(type) {
	case arrow.BinaryViewDataType, *arrow.ListViewType, *arrow.LargeListViewType, *arrow.MapType, *arrow.SparseUnionType, *arrow.RunEndEncodedType,
		*arrow.Decimal32Type, *arrow.Decimal64Type, *arrow.MonthDayNanoIntervalType:
		return false
	case *arrow.DictionaryType:
		return arrowGoSelects(t.ValueType, depth+1)
	case arrow.NestedType:
		return !slices.ContainsFunc(t.Fields(), func(f arrow.Field) bool { return !arrowGoSelects(f.Type, depth+1) })
	}
	return true
}
