package volley

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/dispatch"
	"github.com/volley/volley/internal/cast"
	"github.com/volley/volley/internal/ops/convert"
)

// CastOption loosens a [Cast].
type CastOption func(dispatch.CastOptions) dispatch.CastOptions

// AllowRounding lets a float or decimal lose digits (toward zero), an integer become
// the nearest float, and a time round down. The range is still checked.
func AllowRounding() CastOption {
	return func(o dispatch.CastOptions) dispatch.CastOptions { o.AllowRounding = true; return o }
}

// NullOnError gives null, in place of an error, for a value that does not convert.
func NullOnError() CastOption {
	return func(o dispatch.CastOptions) dispatch.CastOptions { o.NullOnError = true; return o }
}

// Cast converts a column to another type. It fails on the first row whose value
// would change: one out of range, a lost fraction, or an integer that the float
// cannot hold exactly. A float becomes the nearest narrower float, but may not
// overflow. A number becomes a boolean by != 0. Text is parsed whole, with times
// in ISO 8601. docs/casts.md has every rule.
func Cast(ctx context.Context, col Column, to arrow.DataType, opts ...CastOption) (Column, error) {
	return as[Column](dispatch.Call(ctx, convert.Cast, convert.Settings(append(make([]any, 0, 4), col), to, apply(opts))...))
}

// CanCast reports whether [Cast] accepts a pair of types. It may still refuse a value.
func CanCast(from, to arrow.DataType) bool { return cast.CanCast(from, to) }
