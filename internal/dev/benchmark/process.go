package main

import (
	"os/exec"
	"time"

	"github.com/prometheus/procfs"
)

// usage is what a process has used so far.
type usage struct {
	cpu       time.Duration
	rss, peak float64 // bytes
	mapped    float64 // the part of rss that is pages of the binary
}

// usageOf reads /proc. The peak in a child's rusage would not do: Linux starts it
// at the size of the parent, which here holds whole fleets.
func usageOf(pid int) (usage, error) {
	process, err := procfs.NewProc(pid)
	if err != nil {
		return usage{}, err
	}
	stat, err := process.Stat()
	if err != nil {
		return usage{}, err
	}
	status, err := process.NewStatus()
	cpu := time.Duration(stat.CPUTime() * float64(time.Second))
	return usage{cpu, float64(status.VmRSS), float64(status.VmHWM), float64(status.RssFile)}, err
}

// stop ends a process whose state is of no further use.
func stop(process *exec.Cmd) {
	_ = process.Process.Kill() // it may have ended already
	_ = process.Wait()
}
