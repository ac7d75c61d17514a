version: "2"
run:
  build-tags: [integration]
  timeout: 20m
linters:
  default: standard
  enable: [bodyclose, copyloopvar, errorlint, intrange, lll, misspell, modernize, nilerr, unconvert, unparam, usestdlibvars]
  settings:
    lll:
      line-length: 120
    errcheck:
      exclude-functions: [io.WriteString]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
