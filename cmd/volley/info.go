package main

import (
	"cmp"
	"fmt"
	"io"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
	"time"

	"github.com/klauspost/cpuid/v2"
	"github.com/spf13/cobra"

	"github.com/volley/volley/dispatch"
	"github.com/volley/volley/gpu"
	"github.com/volley/volley/gpu/cuda"
	"github.com/volley/volley/internal/device"
	"github.com/volley/volley/internal/driver"
)

func newInfoCommand() *cobra.Command {
	var compile bool
	cmd := &cobra.Command{
		Use:   "info",
		Short: "Show the CPU, the backends and which one is chosen",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			chosen, chooseErr := dispatch.Backend("").Resolve()
			_, err := io.WriteString(cmd.OutOrStdout(), describeMachine(chosen))
			if err == nil && compile {
				err = compileKernels(cmd.OutOrStdout())
			}
			return cmp.Or(chooseErr, err)
		},
	}
	cmd.Flags().BoolVar(&compile, "compile", false, "also have the driver compile every kernel for the first GPU, and show its log")
	return cmd
}

// compileKernels loads all the families at once, and reports each as it ends.
func compileKernels(out io.Writer) error {
	devices, err := device.All()
	if err != nil {
		return err
	}
	var errs []error
	var reporting sync.Mutex
	var compiling sync.WaitGroup
	start := time.Now()
	for _, family := range cuda.Families() {
		compiling.Go(func() {
			log, err := devices[0].Compile(family)
			reporting.Lock()
			defer reporting.Unlock()
			if err == nil {
				_, err = fmt.Fprintln(out, strings.TrimSpace(fmt.Sprintf("compiled: %s, after %.1fs\n%s", family, time.Since(start).Seconds(), log)))
			}
			errs = append(errs, err)
		})
	}
	compiling.Wait()
	return cmp.Or(errs...)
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
	for i, d := range devices {
		fmt.Fprintf(&out, "gpu %d:    %s, %.0f GiB\n", i, d.Name(), float64(d.Memory())/(1<<30))
	}
	if !driver.Built {
		build, _ := debug.ReadBuildInfo()
		out.WriteString(howToGetAGPUBuild(build))
	}
	return out.String()
}

// howToGetAGPUBuild names this program's version if it was fetched as a module. That of a checkout may exist nowhere else.
func howToGetAGPUBuild(build *debug.BuildInfo) string {
	version := "latest"
	if build != nil && build.Main.Sum != "" {
		version = build.Main.Version
	}
	return "\nTo install this command with the GPU backend, on Linux:\n" +
		"  go run github.com/volley/volley/cmd/with-cuda@" + version + "\n" +
		"or in a checkout:\n" +
		"  go run ./cmd/with-cuda\n"
}
