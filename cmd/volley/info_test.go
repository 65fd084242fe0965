package main

import (
	"runtime/debug"
	"strings"
	"testing"

	"github.com/volley/volley/internal/driver"
)

func TestInfoSaysHowToGetAGPUBuildOnlyIfItIsNone(t *testing.T) {
	if out, err := execute("info"); err != nil || strings.Contains(out, "cmd/with-cuda@latest\n") == driver.Built {
		t.Errorf("%v\n%s", err, out)
	}
	for sum, want := range map[string]string{"h1:fetched": "@v1.2.3\n", "": "@latest\n"} {
		if got := howToGetAGPUBuild(&debug.BuildInfo{Main: debug.Module{Version: "v1.2.3", Sum: sum}}); !strings.Contains(got, want) {
			t.Errorf("want %q in\n%s", want, got)
		}
	}
}
