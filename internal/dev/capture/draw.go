package main

import (
	"bytes"
	"cmp"
	"fmt"
	"html"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/vt"
)

// Pixels. At 15 pixels, a glyph of JetBrains Mono is 9 wide.
const cellWidth, cellHeight, margin = 9, 19, 14

func hex(c color.Color) string {
	r, g, b, _ := c.RGBA()
	return fmt.Sprintf("#%02x%02x%02x", r>>8, g>>8, b>>8)
}

func drawSVG(screen *vt.Emulator) string {
	var backgrounds, glyphs strings.Builder
	for y := range screen.Height() {
		for x := range screen.Width() {
			cell, left, top := screen.CellAt(x, y), margin+x*cellWidth, margin+y*cellHeight
			foreground, paper := cmp.Or(cell.Style.Fg, screen.ForegroundColor()), cell.Style.Bg
			if cell.Style.Attrs&uv.AttrReverse != 0 {
				foreground, paper = cmp.Or(paper, screen.BackgroundColor()), foreground
			}
			if paper != nil {
				backgrounds.WriteString(rect(left, top, cellWidth, cellHeight, paper, 1))
			}
			glyphs.WriteString(glyph(cell, left, top, foreground))
		}
	}
	width, height := screen.Width()*cellWidth+2*margin, screen.Height()*cellHeight+2*margin
	const font = `font-family="JetBrains Mono" font-size="15"`
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" `+font+`>%s%s%s</svg>`,
		width, height, rect(0, 0, width, height, screen.BackgroundColor(), 1), &backgrounds, &glyphs)
}

func rect(x, y, width, height int, fill color.Color, opacity float64) string {
	const element = `<rect x="%d" y="%d" width="%d" height="%d" fill="%s" opacity="%g"/>`
	return fmt.Sprintf(element, x, y, width, height, hex(fill), opacity)
}

// glyph draws blocks as rectangles that fill their cell, as terminals do.
func glyph(cell *uv.Cell, left, top int, foreground color.Color) string {
	opacity, weight := 1.0, "normal"
	if cell.Style.Attrs&uv.AttrFaint != 0 {
		opacity = 0.6
	}
	if cell.Style.Attrs&uv.AttrBold != 0 {
		weight = "bold"
	}
	if r, _ := utf8.DecodeRuneInString(cell.Content); unicode.Is(unicode.Braille, r) {
		return dots(r, left, top, foreground, opacity)
	}
	switch eighths := slices.Index(strings.Split(" ▁▂▃▄▅▆▇█", ""), cell.Content); {
	case eighths == 0:
		return ""
	case eighths > 0:
		height := cellHeight * eighths / 8
		return rect(left, top+cellHeight-height, cellWidth, height, foreground, opacity)
	case cell.Content == "░":
		return rect(left, top, cellWidth, cellHeight, foreground, opacity/4)
	}
	return fmt.Sprintf(`<text x="%d" y="%d" fill="%s" opacity="%g" font-weight="%s">%s</text>`,
		left, top+15, hex(foreground), opacity, weight, html.EscapeString(cell.Content))
}

// dots draws a Braille pattern, which the font lacks.
func dots(pattern rune, left, top int, fill color.Color, opacity float64) (circles string) {
	for bit, place := range [8][2]float64{{0, 0}, {0, 1}, {0, 2}, {1, 0}, {1, 1}, {1, 2}, {0, 3}, {1, 3}} {
		if pattern>>bit&1 == 1 {
			x, y := float64(left)+(place[0]+0.5)*cellWidth/2, float64(top)+(place[1]+0.5)*cellHeight/4
			circles += fmt.Sprintf(`<circle cx="%g" cy="%g" r="1.7" fill="%s" opacity="%g"/>`, x, y, hex(fill), opacity)
		}
	}
	return circles
}

func rasterize(svg string) (image.Image, error) {
	convert := exec.Command("rsvg-convert")
	convert.Stdin = strings.NewReader(svg)
	output, err := convert.Output()
	if err != nil {
		return nil, fmt.Errorf("running rsvg-convert: %w", err)
	}
	return png.Decode(bytes.NewReader(output))
}

// writePNG keeps 256 of a picture's colours, to make the file small.
func writePNG(path, svg string) error {
	full, err := rasterize(svg)
	if err != nil {
		return err
	}
	small := image.NewPaletted(full.Bounds(), commonColors(256, full))
	draw.Draw(small, small.Bounds(), full, image.Point{}, draw.Src)
	var encoded bytes.Buffer
	if err := (&png.Encoder{CompressionLevel: png.BestCompression}).Encode(&encoded, small); err != nil {
		return err
	}
	return os.WriteFile(path, encoded.Bytes(), 0o644)
}

// commonColors takes one colour from each of the fullest cells of a coarse colour
// cube, so that a rare hue is not crowded out by shades of grey.
func commonColors(most int, pictures ...image.Image) color.Palette {
	counts := map[color.RGBA]int{}
	for _, picture := range pictures {
		for y := range picture.Bounds().Dy() {
			for x := range picture.Bounds().Dx() {
				counts[color.RGBAModel.Convert(picture.At(x, y)).(color.RGBA)]++
			}
		}
	}
	var palette color.Palette
	taken := map[color.RGBA]bool{}
	for _, c := range slices.SortedFunc(maps.Keys(counts), func(a, b color.RGBA) int {
		return cmp.Or(counts[b]-counts[a], strings.Compare(hex(a), hex(b)))
	}) {
		if cell := (color.RGBA{R: c.R / 16, G: c.G / 16, B: c.B / 16}); !taken[cell] && len(palette) < most {
			palette, taken[cell] = append(palette, c), true
		}
	}
	return palette
}
