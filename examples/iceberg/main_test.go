package main

import (
	"testing"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/volley/volley/interop/arrowgo"
)

func TestVolleyServesTheScanWithTheSameRows(t *testing.T) {
	orders, err := createOrders(t.Context(), t.TempDir(), 200_001)
	if err != nil {
		t.Fatal(err)
	}
	want, err := scan(t.Context(), orders)
	if err != nil {
		t.Fatal(err)
	}
	arrowgo.Install()
	got, err := scan(t.Context(), orders)
	if err != nil {
		t.Fatal(err)
	}
	if !array.TableEqual(got, want) || got.NumRows() < 70_000 || got.NumRows() > 77_000 {
		t.Errorf("%d rows with Volley and %d without; about 73,600 were expected", got.NumRows(), want.NumRows())
	}
	counts := arrowgo.Counts(t.Context())
	for _, name := range []string{"less", "greater", "and_kleene", "filter"} {
		if counts[name].Served == 0 {
			t.Errorf("Volley did not serve %s: %+v", name, counts)
		}
	}
}
