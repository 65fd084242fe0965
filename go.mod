module github.com/volley/volley

go 1.26.0

require (
	github.com/apache/arrow-go/v18 v18.9.0 // indirect
	github.com/inconshreveable/mousetrap v1.1.0 // indirect
	github.com/klauspost/cpuid/v2 v2.4.2 // indirect
	github.com/spf13/cobra v1.10.2 // indirect
	github.com/spf13/pflag v1.0.9 // indirect
	golang.org/x/sys v0.51.0 // indirect
	gonum.org/v1/gonum v0.18.0 // indirect
)
