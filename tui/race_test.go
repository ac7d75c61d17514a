package tui

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"jitdash/internal/compare/race"
	"jitdash/internal/compare/result"
)

func simulatedRace(settings int) race.Progress {
	p := race.Progress{Stage: "final 1", Elapsed: time.Minute, Length: 15 * time.Minute}
	p.Result.MemoryLimit = 200 << 20
	for i := range settings {
		change := result.Number(-0.03 * float64(i))
		p.Result.Settings = append(p.Result.Settings, &race.Outcome{
			Name: fmt.Sprint("yjit exec-mem-size=", i), Number: i, Status: race.Slower, Processes: 1,
			Change: change, Low: change - 0.05, High: change + 0.05, Memory: result.Number(165+4*i) * (1 << 20),
		})
	}
	return p
}

func TestARaceDrawsEachSettingAtItsSpeedAndItsMemory(t *testing.T) {
	p := simulatedRace(13)
	p.Result.Settings[8].Status, p.SomeFailed = race.Chosen, true
	rows := raceFrame(p, 80, 24)
	lastRow, lastColumn := 0, -1
	for _, letter := range "acegikm" { // each is larger and faster than the last
		found := false
		for y, row := range rows[3:21] {
			if x := strings.IndexRune(string([]rune(row.String())[6:26]), letter); x >= 0 {
				found = y >= lastRow && x > lastColumn
				lastRow, lastColumn = y+1, x
			}
		}
		if !found {
			t.Errorf("%c is missing or misplaced", letter)
		}
	}
	text := strings.Join(strings.Fields(fmt.Sprint(rows)), " ")
	for _, want := range []string{
		"i yjit exec-mem-size=8 -24% 197MiB leads", "m yjit exec-mem-size=12", "limit 200MiB", "give --request-header.",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("%q is not in %s", want, text)
		}
	}
}

func TestARaceFitsAnyScreen(t *testing.T) {
	for _, settings := range []int{0, 1, 2, 60} {
		for _, size := range [][2]int{{0, 0}, {1, 1}, {20, 5}, {54, 3}, {80, 24}, {110, 9}, {200, 55}} {
			rows := raceFrame(simulatedRace(settings), size[0], size[1])
			for _, row := range rows {
				if len(rows) != size[1] || row.width() > size[0] {
					t.Errorf("%d settings at %v: %d rows, with %q", settings, size, len(rows), row)
				}
			}
		}
	}
}
