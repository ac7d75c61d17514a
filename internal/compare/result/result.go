// Package result holds the answer to one comparison. The stages in internal/compare fill
// these types, and the screens, reports and alerts read the same ones.
package result
