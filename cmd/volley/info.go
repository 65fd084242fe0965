package main

import (
	"cmp"
	"fmt"
	"io"
	"runtime"
	"strings"

	"github.com/klauspost/cpuid/v2"
	"github.com/spf13/cobra"

	"github.com/volley/volley/dispatch"
	"github.com/volley/volley/gpu"
)

func newInfoCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "info",
		Short: "Show the CPU, the backends and which one is chosen",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			chosen, chooseErr := dispatch.Backend("").Resolve()
			_, err := io.WriteString(cmd.OutOrStdout(), describeMachine(chosen))
			return cmp.Or(chooseErr, err)
		},
	}
}

func describeMachine(chosen dispatch.Backend) string {
	var out strings.Builder
	fmt.Fprintf(&out, "cpu:      %s\n", cmp.Or(cpuid.CPU.BrandName, "unknown"))
	fmt.Fprintf(&out, "threads:  %d\n", runtime.GOMAXPROCS(0))
	fmt.Fprintf(&out, "build:    %s %s/%s\n", runtime.Version(), runtime.GOOS, runtime.GOARCH)
	fmt.Fprintf(&out, "chosen:   %s\n", cmp.Or(chosen, "none"))
	out.WriteString("backends:\n")
	for _, status := range dispatch.Statuses() {
		state := "available"
		if status.Missing != "" {
			state = "unavailable: " + status.Missing
		}
		fmt.Fprintf(&out, "  %-7s %s\n", status.Backend, state)
	}
	devices, _ := gpu.Devices() // the backend's line says why there are none
	for i, device := range devices {
		fmt.Fprintf(&out, "gpu %d:    %s, %.0f GiB\n", i, device.Name(), float64(device.Memory())/(1<<30))
	}
	return out.String()
}
