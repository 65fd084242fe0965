//go:build linux

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/volley/volley/internal/sample"
)

func TestTheModuleIsFoundUnderTrimpath(t *testing.T) {
	got, err := moduleFolder("github.com/volley/volley/cmd/with-cuda/main.go")
	if _, missing := os.Stat(filepath.Join(got, "tools", "with-cuda")); err != nil || missing != nil {
		t.Errorf("got %q: %v, %v", got, err, missing)
	}
}

func TestACommandGetsTheTagAndTheHeaders(t *testing.T) {
	if _, err := exec.LookPath("bash"); err != nil {
		sample.Lacks(t, "bash", err)
	}
	toolkit := t.TempDir()
	if err := os.CopyFS(filepath.Join(toolkit, "include"), os.DirFS("../../internal/driver/cuda13")); err != nil {
		t.Fatal(err)
	}
	t.Setenv("CUDA_HOME", toolkit)
	seen := filepath.Join(toolkit, "seen")
	if err := run([]string{"sh", "-c", `echo "$GOFLAGS $CGO_CFLAGS" >"$0"`, seen}); err != nil {
		t.Fatal(err)
	}
	if flags := string(sample.Must(os.ReadFile(seen))); !strings.Contains(flags, "-tags=cuda") || !strings.Contains(flags, "-I"+toolkit) {
		t.Errorf("the command saw %s", flags)
	}
}
