// Package arrowgo puts Volley behind arrow-go's compute package, so that a program
// written for arrow-go gets faster with one more line.
//
// Results, result types, options and error kinds stay arrow-go's: a call that
// Volley does not cover, or would refuse, goes to the original function. The
// package adds functions of Arrow C++ that arrow-go lacks, such as mean and if_else, and
// filter and take on the layouts that arrow-go refuses. docs/interop.md lists what is covered.
package arrowgo

import (
	"cmp"
	"context"

	"github.com/apache/arrow-go/v18/arrow/compute"
)

// Install puts Volley behind arrow-go's default function registry, for the whole
// process. It may be called at any time, and more than once.
func Install() {
	registry := compute.GetFunctionRegistry()
	register(registry, registry)
}

// WithVolley returns a context under which arrow-go's compute calls use Volley.
// It changes nothing else in the process.
func WithVolley(ctx context.Context) context.Context {
	settings := compute.GetExecCtx(ctx)
	child := compute.NewChildRegistry(settings.Registry)
	register(child, settings.Registry)
	settings.Registry = child
	return compute.SetExecCtx(ctx, settings)
}

// Count says who answered the calls of one function.
type Count struct {
	Served   int64 // by Volley
	PassedOn int64 // to arrow-go's original
}

// Counts returns the calls so far of each function that Volley stands behind in
// the context's registry, by name. Functions that were never called are left out.
func Counts(ctx context.Context) map[string]Count {
	registry := compute.GetExecCtx(ctx).Registry
	counts := map[string]Count{}
	for _, name := range registry.GetFunctionNames() {
		registered, _ := registry.GetFunction(name)
		if f, ok := registered.(*function); ok {
			if count := (Count{f.served.Load(), f.passedOn.Load()}); count != (Count{}) {
				counts[name] = count
			}
		}
	}
	return counts
}

// register adds the offers to a registry. It leaves alone a name that stands for
// anything but arrow-go's own function in current, since that is the program's choice.
func register(registry, current compute.FunctionRegistry) {
	for _, o := range offers {
		if present, ok := current.GetFunction(o.original.Name()); !ok || present == o.original {
			registry.AddFunction(&function{Function: cmp.Or(o.mended, o.original), serve: o.serve, replaces: o.replaces}, true)
		}
	}
}
