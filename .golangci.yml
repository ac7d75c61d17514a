version: "2"
run:
  build-tags: [integration]
  timeout: 20m
linters:
  default: standard
  enable: [bodyclose, copyloopvar, errorlint, intrange, misspell, modernize, nilerr, unconvert, unparam, usestdlibvars]
  settings:
    errcheck:
      exclude-functions: [io.WriteString]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
