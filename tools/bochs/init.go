//go:build linux

// This is the only process of the machine that tools/bochs/run boots. It runs the
// test binary, reports how that ended, and turns the machine off.
package main

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
)

func main() {
	if err := runTests(); err != nil {
		fmt.Println("guest: failed:", err)
	} else {
		fmt.Println("guest: passed")
	}
	const tcsbrk = 0x5409 // with a nonzero argument, waits until the console is written
	_, _, _ = syscall.Syscall(syscall.SYS_IOCTL, os.Stdout.Fd(), tcsbrk, 1)
	_ = syscall.Reboot(syscall.LINUX_REBOOT_CMD_POWER_OFF)
}

func runTests() error {
	if err := syscall.Mount("dev", "/dev", "devtmpfs", 0, ""); err != nil {
		return err
	}
	command, err := os.ReadFile("/command") // lines of environment, an empty line, lines of arguments
	if err != nil {
		return err
	}
	environment, arguments, _ := strings.Cut(strings.TrimSpace(string(command)), "\n\n")
	tests := exec.Command("/tests", strings.Split(arguments, "\n")...)
	tests.Env, tests.Stdout, tests.Stderr = strings.Split(environment, "\n"), os.Stdout, os.Stdout
	return tests.Run()
}
