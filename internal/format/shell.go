package format

import "strings"

// ShellQuote quotes text so that a shell passes it on as it is.
func ShellQuote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
