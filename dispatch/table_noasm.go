//go:build !amd64 || purego || noasm

package dispatch

func registerAssembly() {}
