//go:build !linux

package pool

func adviseHugePages([]byte) {}
