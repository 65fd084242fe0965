package arrowgo

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/compute"

	table "github.com/volley/volley/internal/function"
)

// An exception is how one of arrow-go's functions is not simply the entry that names it.
type exception struct {
	// serve takes the place of the usual server, for a function with options or rules of its own.
	serve server
	// covers narrows the operands for which the answers are the same, from isPlain.
	covers typeTest
	// declines reports a last operand that Volley would accept, but arrow-go refuses.
	declines func(ctx context.Context, last any) bool
	faults   faults
	// isAddition marks a function that is offered only while arrow-go lacks it.
	isAddition bool
}

// exceptions are by arrow-go's name. An _unchecked form that is not listed has those of the checked one.
var exceptions = map[string]exception{
	"filter":       {serve: filter},
	"array_filter": {serve: filterColumn},
	"array_take":   {serve: takeColumn}, // arrow-go splits tables, and take's batches, into calls of it
	"cast":         {serve: cast},
	"is_in":        {serve: isIn},
	"sum":          {serve: sum},
	"count":        {serve: count},

	"min_max":  {serve: minMax, isAddition: true},
	"variance": {serve: variance, isAddition: true},

	"add":              {covers: isNumberOrDecimal, faults: checksNulls | missesOverflows},
	"subtract":         {covers: isNumberOrDecimal, faults: checksNulls | missesOverflows},
	"sub":              {covers: isNumberOrDecimal, faults: checksNulls | missesOverflows},
	"multiply":         {covers: isNumberOrDecimal, faults: checksNulls},
	"divide":           {covers: isNumber, faults: missesOverflows, declines: hasZeroFloatDivisor},
	"divide_unchecked": {covers: isNumber, faults: missesOverflows},
	"abs":              {covers: isNumber, faults: checksNulls},
	"negate":           {covers: isNumber, faults: checksNulls},
}

// uncheckedSuffix ends the name of a function whose results may wrap.
const uncheckedSuffix = "_unchecked"

// An offer pairs a function with Volley's way of answering its calls.
type offer struct {
	original compute.Function
	serve    server
	// mended, if there is one, takes the calls that are passed on in the original's place.
	mended compute.Function
	// replaces, for a scalar function, says which of its kernels Volley replaces.
	replaces func(types []arrow.DataType) bool
}

// offers is made before a program's own code runs, so its originals are arrow-go's.
var offers = func() (all []offer) {
	entries := map[string]*table.Function{}
	for name, e := range exceptions {
		if _, isPresent := compute.GetFunctionRegistry().GetFunction(name); !isPresent || !e.isAddition {
			entries[name] = nil
		}
	}
	// A selection, or an aggregate that arrow-go has, needs an exception: its options and rules are its own.
	for _, entry := range table.All() {
		for _, name := range entry.ArrowGo {
			if _, isPresent := compute.GetFunctionRegistry().GetFunction(name); entry.Kind == table.RowWise || entry.Kind == table.Aggregate && !isPresent {
				entries[name] = entry
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		all = append(all, newOffer(name, entries[name]))
	}
	return all
}()

// newOffer takes a nil entry for a function that is only an exception.
func newOffer(name string, entry *table.Function) offer {
	e, isListed := exceptions[name]
	if !isListed {
		e = exceptions[strings.TrimSuffix(name, uncheckedSuffix)]
	}
	original, isPresent := compute.GetFunctionRegistry().GetFunction(name)
	if !isPresent {
		original = missing(name, entry)
	}
	switch {
	case e.serve != nil:
		return offer{original: original, serve: e.serve}
	case !isPresent:
		return offer{original: original, serve: serveAdded(entry)}
	}
	r, o := rowwise{original, entry, e}, offer{original: original}
	if r.covers == nil {
		r.covers = isPlain
	}
	if e.faults != 0 {
		o.mended = mendedArithmetic{original, e.faults, entry}
		r.original = o.mended
	}
	o.serve = r.serve
	o.replaces = func(types []arrow.DataType) bool {
		return r.coversAll(types) || e.faults != 0 && slices.ContainsFunc(types, isTemporal)
	}
	return o
}

// missing stands for a function that arrow-go lacks, and refuses what Volley passes on.
func missing(name string, entry *table.Function) compute.Function {
	arity, doc := compute.Unary(), compute.FunctionDoc{Summary: "Compute Volley's " + name, ArgNames: []string{"array"}}
	arity.IsVarArgs = entry != nil && strings.ContainsAny(entry.Signature(), ",.") // the entry checks their number
	if name == "variance" {
		doc.OptionsType = "VarianceOptions"
	} else if entry == nil || entry.Kind == table.Aggregate {
		doc.OptionsType = "ScalarAggregateOptions"
	}
	return compute.NewMetaFunction(name, arity, doc, func(_ context.Context, _ compute.FunctionOptions, args ...compute.Datum) (compute.Datum, error) {
		return nil, fmt.Errorf("%w: function '%s' is not defined for %v", arrow.ErrNotImplemented, name, args)
	})
}
