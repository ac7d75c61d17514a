package main

import (
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"jitdash/internal/dev/testserver"
	"jitdash/internal/read/demo"
	"jitdash/internal/read/embedded"
)

// replay opens a recording in the dashboard, and has promtool import it. promtool
// cannot read gzip, and the unpacking for it is not timed.
func (b *bench) replay(ctx context.Context) error {
	path, kind := b.recording, "recorded"
	if path == "" {
		path, kind = filepath.Join(b.dir, "simulated.om.gz"), "simulated"
		if err := simulateRecording(ctx, path); err != nil {
			return err
		}
	}
	sawProgress := false
	own, err := b.timeOpening(ctx, path, milestone{wholeWindow.name, func(screen string) bool {
		sawProgress = sawProgress || strings.Contains(screen, "reading ")
		return wholeWindow.shown(screen)
	}})
	if err != nil {
		return err
	}
	if !sawProgress {
		return errors.New("the dashboard showed no progress while it read the recording")
	}

	text := filepath.Join(b.dir, "recording.om")
	size, err := unpack(path, text)
	if err != nil {
		return fmt.Errorf("unpack %s: %w", path, err)
	}
	promtool := exec.CommandContext(ctx, testserver.Tool("prometheus3", "promtool"),
		"tsdb", "create-blocks-from", "openmetrics", text, filepath.Join(b.dir, "blocks"))
	began := time.Now()
	if output, err := promtool.CombinedOutput(); err != nil {
		return fmt.Errorf("promtool: %w\n%s", err, output)
	}
	took, cpu := time.Since(began), promtool.ProcessState.UserTime()+promtool.ProcessState.SystemTime()

	b.add("Replay to the verdict, of promtool's import", inTimes, float64(own.elapsed)/float64(took), 0.5,
		timeDetail(own.elapsed, own.cpu)+" against "+timeDetail(took, cpu))
	b.add("Peak RSS, replay", inBytes, own.peak, 150*mib, fmt.Sprintf("%d MB of %s text", size/1e6, kind))
	return nil
}

func timeDetail(wall, cpu time.Duration) string {
	return inSeconds(wall.Seconds()) + " (" + cpuDetail(cpu) + ")"
}

// simulateRecording writes about 600 MB of text.
func simulateRecording(ctx context.Context, path string) error {
	data, err := simulate(ctx, demo.Sized(12, 50, 3*time.Hour, 0), 0)
	if err != nil {
		return err
	}
	w, err := embedded.Create(path, false)
	if err != nil {
		return err
	}
	defer w.Abort()
	if err := data.store.Save(w); err != nil {
		return err
	}
	return w.Commit()
}

func unpack(from, to string) (size int64, err error) {
	packed, err := os.Open(from)
	if err != nil {
		return 0, err
	}
	defer packed.Close()
	text, err := gzip.NewReader(packed)
	if err != nil {
		return 0, err
	}
	file, err := os.Create(to)
	if err != nil {
		return 0, err
	}
	size, err = io.Copy(file, text)
	return size, errors.Join(err, file.Close())
}
