package sample

import (
	"os"
	"path/filepath"
	"testing"
)

// ProjectFile returns the path of a file of this module, such as "docs/casts.md",
// from whichever folder the test runs in.
func ProjectFile(t testing.TB, name string) string {
	t.Helper()
	folder, err := os.Getwd()
	for ; err == nil; folder = filepath.Dir(folder) {
		if _, absent := os.Stat(filepath.Join(folder, "go.mod")); absent == nil {
			return filepath.Join(folder, name)
		} else if folder == filepath.Dir(folder) {
			err = absent
		}
	}
	t.Fatalf("cannot find the module that has %s: %v", name, err)
	return ""
}

// PublicFiles returns the paths that match patterns in the folder of public test data that
// the variable VOLLEY_TEST_DATA names. Unless each has a match, the test [Lacks] "data".
func PublicFiles(t testing.TB, patterns ...string) (paths []string) {
	t.Helper()
	folder := Setting(t, "data", "VOLLEY_TEST_DATA")
	for _, pattern := range patterns {
		matches, _ := filepath.Glob(filepath.Join(folder, pattern))
		if len(matches) == 0 {
			Lacks(t, "data", folder+" has no "+pattern)
		}
		paths = append(paths, matches...)
	}
	return paths
}

// PublicFile is [PublicFiles] for one name.
func PublicFile(t testing.TB, name string) string {
	t.Helper()
	return PublicFiles(t, name)[0]
}

// Python returns the interpreter, with pyarrow and Polars, that the variable
// VOLLEY_TEST_PYTHON names. If there is none, the test [Lacks] "python".
func Python(t testing.TB) string {
	t.Helper()
	return Setting(t, "python", "VOLLEY_TEST_PYTHON")
}

// Setting returns an environment variable. If it is empty, the test [Lacks] need.
func Setting(t testing.TB, need, variable string) string {
	t.Helper()
	value := os.Getenv(variable)
	if value == "" {
		Lacks(t, need, variable+" is not set")
	}
	return value
}
