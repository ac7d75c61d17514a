//go:build integration

package demo

// The integration suite has time for more seeds than the unit tests.
func init() { *seeds = 5 }
