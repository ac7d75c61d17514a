package main

import (
	"runtime/debug"
	"testing"
)

func TestMain(m *testing.M) {
	debug.SetGCPercent(400) // the simulations hold little, and collecting it often would take a third of their time
	m.Run()
}
