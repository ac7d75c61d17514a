package main

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/gif"
	"os"
	"time"

	"jitdash/internal/dev/virtualterm"
)

var rollout = picture{args: "demo --speed 30", width: 120, height: 35}

const (
	framesAfterVerdict = 8
	frameDelay         = 100 // hundredths of a second
	lastDelay          = 500
)

// animate writes a GIF with a frame for each step of a rollout, from its deploy to after its verdict.
func animate(home, path string) error {
	svgs, err := film(home)
	if err != nil {
		return fmt.Errorf("filming the rollout: %w", err)
	}
	frames := make([]image.Image, len(svgs))
	for i, svg := range svgs {
		if frames[i], err = rasterize(svg); err != nil {
			return err
		}
	}
	var encoded bytes.Buffer
	if err := gif.EncodeAll(&encoded, differences(frames)); err != nil {
		return err
	}
	return os.WriteFile(path, encoded.Bytes(), 0o644)
}

func film(home string) (svgs []string, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
	defer cancel()
	terminal, err := rollout.start(ctx, home)
	if err != nil {
		return nil, err
	}
	defer terminal.Close()
	for left, shown := framesAfterVerdict, ""; left > 0; {
		err := terminal.Await(ctx, func(s virtualterm.Screen) bool { return s.String() != shown })
		if err != nil {
			return nil, err
		}
		svg, err := settled(ctx, terminal)
		if err != nil {
			return nil, err
		}
		svgs = append(svgs, svg)
		_ = terminal.Await(ctx, func(s virtualterm.Screen) bool { // it cannot fail, since it does not wait
			shown = s.String()
			if virtualterm.Showing("FASTER")(s) {
				left--
			}
			return true
		})
	}
	return svgs, nil
}

// differences keeps of each frame only the pixels that change, which is what makes the file small.
func differences(frames []image.Image) *gif.GIF {
	colors := commonColors(127, frames[0], frames[len(frames)/2], frames[len(frames)-1])
	bounds, unchanged := frames[0].Bounds(), uint8(len(colors))
	animation := &gif.GIF{}
	var previous *image.Paletted
	for _, frame := range frames {
		whole := image.NewPaletted(bounds, colors)
		draw.Draw(whole, bounds, frame, image.Point{}, draw.Src)
		changes := image.NewPaletted(bounds, append(colors[:unchanged:unchanged], color.Transparent))
		for i, index := range whole.Pix {
			changes.Pix[i] = index
			if previous != nil && previous.Pix[i] == index {
				changes.Pix[i] = unchanged
			}
		}
		animation.Image, animation.Delay = append(animation.Image, changes), append(animation.Delay, frameDelay)
		previous = whole
	}
	animation.Delay[len(frames)-1] = lastDelay
	return animation
}
