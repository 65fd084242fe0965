package sample

import (
	"os"
	"slices"
	"strings"
	"testing"
)

// Lacks ends a test that needs a tool, data set or backend that is not here. It skips the
// test, unless the variable VOLLEY_TEST_MAY_LACK is set and need is not one of its words:
// then the test fails.
func Lacks(t testing.TB, need string, why any) {
	t.Helper()
	if excused, strict := os.LookupEnv("VOLLEY_TEST_MAY_LACK"); strict && !slices.Contains(strings.Fields(excused), need) {
		t.Fatalf("lacks %s, which VOLLEY_TEST_MAY_LACK=%q does not excuse: %v", need, excused, why)
	}
	t.Skipf("lacks %s: %v", need, why)
}

// Long skips a test under -short.
func Long(t testing.TB, why string) {
	t.Helper()
	if testing.Short() {
		t.Skip("too long for -short: " + why)
	}
}

// NotApplicable skips a test that has no meaning on this backend or in this kind of
// run, whatever is installed. For anything that is missing, use [Lacks].
func NotApplicable(t testing.TB, why string) {
	t.Helper()
	t.Skip("does not apply: " + why)
}

// A status is a dispatch.BackendStatus. That package's own tests import this one.
type status[B ~string] = struct {
	Backend B
	Missing string
}

// Backends returns those of dispatch.Statuses() that can run here.
// Each of the others gets a subtest that [Lacks] it.
func Backends[S ~status[B], B ~string](t *testing.T, statuses []S) (available []B) {
	for _, s := range statuses {
		if s := status[B](s); s.Missing == "" {
			available = append(available, s.Backend)
		} else {
			t.Run(string(s.Backend), func(t *testing.T) { Lacks(t, string(s.Backend), s.Missing) })
		}
	}
	return available
}

// CPUBackends is [Backends] without the GPU's.
func CPUBackends[S ~status[B], B ~string](t *testing.T, statuses []S) []B {
	return Backends(t, slices.DeleteFunc(statuses, func(s S) bool { return status[B](s).Backend == "cuda" }))
}
