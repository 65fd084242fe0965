// Package substrait evaluates a Substrait expression on Volley's kernels, through
// arrow-go's package exprs.
package substrait

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/compute"
	"github.com/apache/arrow-go/v18/arrow/compute/exprs"
	"github.com/substrait-io/substrait-go/v8/expr"
	"github.com/substrait-io/substrait-go/v8/extensions"
	"github.com/substrait-io/substrait-protobuf/go/substraitpb"
	"google.golang.org/protobuf/proto"
)

// Evaluate runs a serialized ExtendedExpression over a batch. Nothing here names
// Volley: it serves the call once arrowgo.Install has run, or under arrowgo.WithVolley.
func Evaluate(ctx context.Context, message []byte, batch arrow.RecordBatch) (compute.Datum, error) {
	var serialized substraitpb.ExtendedExpression
	if err := proto.Unmarshal(message, &serialized); err != nil {
		return nil, err
	}
	expression, err := expr.ExtendedFromProto(&serialized, extensions.GetDefaultCollectionWithNoError())
	if err != nil {
		return nil, err
	}
	return exprs.ExecuteScalarSubstrait(ctx, expression, compute.NewDatumWithoutOwning(batch))
}
