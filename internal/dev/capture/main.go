// Capture makes the manual's pictures from the real program. It runs each demo in
// a virtual terminal, draws the screen as SVG and has rsvg-convert make a PNG.
// It needs the JetBrains Mono font. From the top of the repository:
//
//	go run ./internal/dev/capture [DIRECTORY]
package main

import (
	"context"
	"fmt"
	"image/color"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/charmbracelet/x/vt"

	"jitdash/internal/dev/virtualterm"
)

type picture struct {
	name          string
	args          string
	width, height int
	keys          string
	shows         string // a text that is on the screen once the keys have been handled
	light         bool   // the terminal's background
}

var pictures = []picture{
	{name: "overview", args: "demo", width: 160, height: 45, shows: "FASTER"},
	{name: "overview-small", args: "demo", width: 80, height: 24, shows: "FASTER"},
	{name: "routes", args: "demo", width: 120, height: 30, keys: "2", shows: "Largest gains"},
	{name: "hosts", args: "demo:bad-rollout", width: 120, height: 32, keys: "3jjj", shows: "worst first"},
	{name: "jit", args: "demo:bad-rollout", width: 150, height: 36, keys: "4", shows: "Findings"},
	{name: "events", args: "demo:akatsuki", width: 120, height: 30, keys: "5", shows: "newest first"},
	{name: "detail", args: "demo:akatsuki", width: 120, height: 40, keys: "\r", shows: "so far"},
	{name: "theme-light", args: "demo:bad-rollout", width: 80, height: 24, shows: "ROLL BACK", light: true},
	{name: "theme-high-contrast", args: "demo:bad-rollout --theme high-contrast",
		width: 80, height: 24, shows: "ROLL BACK"},
	{name: "theme-colorblind", args: "demo:bad-rollout --theme colorblind", width: 80, height: 24, shows: "ROLL BACK"},
	{name: "theme-mono", args: "demo:bad-rollout --theme mono --ascii", width: 80, height: 24, shows: "ROLL BACK"},
}

func main() {
	directory := "docs/images"
	if len(os.Args) > 1 {
		directory = os.Args[1]
	}
	if err := captureAll(directory); err != nil {
		log.Fatal(err)
	}
}

func captureAll(directory string) error {
	home, err := os.MkdirTemp("", "jitdash-capture")
	if err != nil {
		return err
	}
	defer os.RemoveAll(home)
	if output, err := exec.Command("go", "build", "-o", home, ".").CombinedOutput(); err != nil {
		return fmt.Errorf("building jitdash: %w\n%s", err, output)
	}
	for _, p := range pictures {
		svg, err := p.capture(home)
		if err == nil {
			err = writePNG(filepath.Join(directory, p.name+".png"), svg)
		}
		if err != nil {
			return fmt.Errorf("capturing %s: %w", p.name, err)
		}
	}
	return nil
}

func (p picture) capture(home string) (svg string, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	cmd := exec.Command(filepath.Join(home, "jitdash"), strings.Fields(p.args)...)
	cmd.Env = []string{"HOME=" + home, "TERM=xterm-256color", "LANG=C.UTF-8", "TZ=UTC"}
	foreground, paper := color.RGBA{0xdd, 0xe1, 0xe8, 0xff}, color.RGBA{0x14, 0x16, 0x1b, 0xff}
	if p.light {
		foreground, paper = color.RGBA{0x1f, 0x23, 0x28, 0xff}, color.RGBA{0xff, 0xff, 0xff, 0xff}
	}
	terminal, err := virtualterm.Start(cmd, p.width, p.height, true, func(e *vt.Emulator) {
		e.SetDefaultForegroundColor(foreground)
		e.SetDefaultBackgroundColor(paper)
	})
	if err != nil {
		return "", err
	}
	defer terminal.Close()
	loaded := func(s virtualterm.Screen) bool {
		return virtualterm.Showing("LIVE", "1 overview")(s) && !virtualterm.Showing("loading")(s)
	}
	if err := terminal.Await(ctx, loaded); err != nil {
		return "", err
	}
	if err := terminal.Type(p.keys); err != nil {
		return "", err
	}
	if err := terminal.Await(ctx, virtualterm.Showing(p.shows)); err != nil {
		return "", err
	}
	time.Sleep(300 * time.Millisecond) // a frame can arrive in several reads
	err = terminal.Await(ctx, func(s virtualterm.Screen) bool {
		svg = drawSVG(s.Emulator)
		return true
	})
	return svg, err
}
