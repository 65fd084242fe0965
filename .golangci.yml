version: "2"
linters:
  default: standard
  enable: [errorlint, misspell, unconvert, unparam, wastedassign]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
