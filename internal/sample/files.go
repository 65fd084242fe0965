package sample

import (
	"os"
	"path/filepath"
	"testing"
)

// PublicFile returns a path in the folder of public test data that the variable
// VOLLEY_TEST_DATA names, and skips the test if it is not set.
func PublicFile(t testing.TB, name string) string {
	return filepath.Join(setting(t, "VOLLEY_TEST_DATA"), name)
}

// Python returns the interpreter, with pyarrow and Polars, that the variable
// VOLLEY_TEST_PYTHON names, and skips the test if it is not set.
func Python(t testing.TB) string { return setting(t, "VOLLEY_TEST_PYTHON") }

func setting(t testing.TB, name string) string {
	value := os.Getenv(name)
	if value == "" {
		t.Skip(name + " is not set")
	}
	return value
}
