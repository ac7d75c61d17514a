// Capture makes the manual's pictures and the README's animation from the real program. It runs each demo in
// a virtual terminal, draws the screen as SVG and has rsvg-convert make a PNG.
// It needs the JetBrains Mono font, and a Ruby with YJIT on PATH. From the top of the repository:
//
//	go run ./internal/dev/capture [DIRECTORY]
//	go run ./internal/dev/capture -args day.om.gz -keys 3 -width 80 -height 24 DIRECTORY
package main

import (
	"cmp"
	"context"
	"flag"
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
	{name: "warm-up", args: "demo --speed 60", width: 80, height: 24, shows: "3m left"},
	{name: "before-after", args: "demo:isucon", width: 80, height: 24, shows: "Ruby p99"},
	{name: "one-group", args: "demo:one-group", width: 80, height: 24, shows: "WARNING"},
	{name: "arms", args: "demo:arms", width: 100, height: 28, shows: "is best"},
	{name: "lucky-host", args: "demo:lucky-host", width: 80, height: 24, shows: "raw"},
	{name: "why", args: "demo:bad-rollout", width: 120, height: 32, keys: "\r", shows: "check 1 of"},
	{name: "routes", args: "demo", width: 120, height: 30, keys: "2", shows: "Largest gains"},
	{name: "hosts", args: "demo:bad-rollout", width: 120, height: 32, keys: "3jjj", shows: "worst first"},
	{name: "jit", args: "demo:bad-rollout", width: 150, height: 36, keys: "4", shows: "Findings"},
	{name: "events", args: "demo:akatsuki", width: 120, height: 30, keys: "5", shows: "newest first"},
	{name: "detail", args: "demo:akatsuki", width: 120, height: 40, keys: "j\r", shows: "so far"},
	{name: "tune", args: "tune --memory +15%", width: 120, height: 24, shows: "final 1"},
	{name: "theme-light", args: "demo:bad-rollout", width: 80, height: 24, shows: "ROLL BACK", light: true},
	{name: "theme-high-contrast", args: "demo:bad-rollout --theme high-contrast",
		width: 80, height: 24, shows: "ROLL BACK"},
	{name: "theme-colorblind", args: "demo:bad-rollout --theme colorblind", width: 80, height: 24, shows: "ROLL BACK"},
	{name: "theme-mono", args: "demo:bad-rollout --theme mono --ascii", width: 80, height: 24, shows: "ROLL BACK"},
}

func main() {
	var own picture
	flag.StringVar(&own.args, "args", "", "take one picture of jitdash with these arguments, in place of the manual's")
	flag.StringVar(&own.keys, "keys", "", "keys to press first")
	flag.StringVar(&own.shows, "shows", "", "a text to wait for")
	flag.StringVar(&own.name, "name", "screen", "of its file")
	flag.IntVar(&own.width, "width", 120, "in columns")
	flag.IntVar(&own.height, "height", 35, "in rows")
	flag.Parse()
	if err := run(cmp.Or(flag.Arg(0), "docs/images"), own); err != nil {
		log.Fatal(err)
	}
}

func run(directory string, own picture) error {
	home, err := os.MkdirTemp("", "jitdash-capture")
	if err != nil {
		return err
	}
	defer os.RemoveAll(home)
	if output, err := exec.Command("go", "build", "-o", home, ".").CombinedOutput(); err != nil {
		return fmt.Errorf("building jitdash: %w\n%s", err, output)
	}
	if own.args != "" {
		return own.take(home, directory)
	}
	for _, p := range pictures {
		if err := p.take(home, directory); err != nil {
			return fmt.Errorf("capturing %s: %w", p.name, err)
		}
	}
	return animate(home, filepath.Join(directory, "rollout.gif"))
}

// start runs the jitdash that is in home, until it has loaded its data.
func (p picture) start(ctx context.Context, home string) (*virtualterm.Terminal, error) {
	cmd := exec.Command(filepath.Join(home, "jitdash"), strings.Fields(p.args)...)
	cmd.Env = []string{"HOME=" + home, "TERM=xterm-256color", "LANG=C.UTF-8", "TZ=UTC", "PATH=" + os.Getenv("PATH")}
	foreground, paper := color.RGBA{0xdd, 0xe1, 0xe8, 0xff}, color.RGBA{0x14, 0x16, 0x1b, 0xff}
	if p.light {
		foreground, paper = color.RGBA{0x1f, 0x23, 0x28, 0xff}, color.RGBA{0xff, 0xff, 0xff, 0xff}
	}
	terminal, err := virtualterm.Start(cmd, p.width, p.height, true, func(e *vt.Emulator) {
		e.SetDefaultForegroundColor(foreground)
		e.SetDefaultBackgroundColor(paper)
	})
	if err != nil {
		return nil, err
	}
	loaded := func(s virtualterm.Screen) bool {
		open := virtualterm.Showing("1 overview")(s) || virtualterm.Showing("jitdash tune")(s)
		return open && !strings.Contains(strings.ToLower(s.String()), "loading")
	}
	if err := terminal.Await(ctx, loaded); err != nil {
		terminal.Close()
		return nil, err
	}
	return terminal, nil
}

func (p picture) take(home, directory string) error {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	defer cancel()
	terminal, err := p.start(ctx, home)
	if err != nil {
		return err
	}
	defer terminal.Close()
	if err := terminal.Type(p.keys); err != nil {
		return err
	}
	if err := terminal.Await(ctx, virtualterm.Showing(p.shows)); err != nil {
		return err
	}
	svg, err := settled(ctx, terminal)
	if err != nil {
		return err
	}
	return writePNG(filepath.Join(directory, p.name+".png"), svg)
}

// settled draws the screen once it has been still for a moment, since a frame can arrive in several reads.
func settled(ctx context.Context, terminal *virtualterm.Terminal) (svg string, err error) {
	for written := -1; svg == "" && err == nil; {
		time.Sleep(250 * time.Millisecond)
		err = terminal.Await(ctx, func(s virtualterm.Screen) bool {
			if s.Bytes == written {
				svg = drawSVG(s.Emulator)
			}
			written = s.Bytes
			return true
		})
	}
	return svg, err
}
