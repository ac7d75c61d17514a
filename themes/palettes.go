package themes

import "github.com/charmbracelet/x/ansi"

// A palette uses indexed colours, whose escapes are half as long as 24-bit ones.
type palette struct {
	roles     [roles]shade
	selection ansi.IndexedColor
}

type shade struct {
	rich  ansi.IndexedColor
	basic ansi.BasicColor
}

var dark = palette{selection: 236, roles: [roles]shade{
	Muted:     {246, ansi.White},
	Frame:     {239, ansi.BrightBlack},
	Accent:    {153, ansi.BrightCyan},
	Better:    {78, ansi.BrightGreen},
	Worse:     {203, ansi.BrightRed},
	Unsure:    {221, ansi.BrightYellow},
	Baseline:  {68, ansi.Cyan},
	Candidate: {176, ansi.BrightMagenta},
}}

var light = palette{selection: 255, roles: [roles]shade{
	Muted:     {242, ansi.BrightBlack},
	Frame:     {250, ansi.BrightBlack},
	Accent:    {24, ansi.Blue},
	Better:    {28, ansi.Green},
	Worse:     {160, ansi.Red},
	Unsure:    {130, ansi.Magenta},
	Baseline:  {26, ansi.Blue},
	Candidate: {127, ansi.Magenta},
}}

// In 256 colours, the high-contrast palettes give text a contrast of at least 7:1 on black or white.
var contrastDark = palette{selection: 235, roles: [roles]shade{
	Muted:     {253, ansi.BrightWhite},
	Frame:     {248, ansi.White},
	Accent:    {231, ansi.BrightWhite},
	Better:    {46, ansi.BrightGreen},
	Worse:     {210, ansi.BrightRed},
	Unsure:    {226, ansi.BrightYellow},
	Baseline:  {51, ansi.BrightCyan},
	Candidate: {219, ansi.BrightMagenta},
}}

var contrastLight = palette{selection: 254, roles: [roles]shade{
	Muted:     {236, ansi.Black},
	Frame:     {241, ansi.BrightBlack},
	Accent:    {16, ansi.Black},
	Better:    {22, ansi.Green},
	Worse:     {124, ansi.Red},
	Unsure:    {53, ansi.Magenta},
	Baseline:  {19, ansi.Blue},
	Candidate: {90, ansi.Magenta},
}}

// The colour-blind palettes set blue against orange, never green against red.
var colorblindDark = palette{selection: 236, roles: [roles]shade{
	Muted:     {246, ansi.White},
	Frame:     {239, ansi.BrightBlack},
	Accent:    {231, ansi.BrightWhite},
	Better:    {39, ansi.BrightCyan},
	Worse:     {208, ansi.BrightRed},
	Unsure:    {229, ansi.BrightYellow},
	Baseline:  {245, ansi.White},
	Candidate: {183, ansi.BrightMagenta},
}}

var colorblindLight = palette{selection: 255, roles: [roles]shade{
	Muted:     {242, ansi.BrightBlack},
	Frame:     {250, ansi.BrightBlack},
	Accent:    {16, ansi.Black},
	Better:    {26, ansi.Blue},
	Worse:     {130, ansi.Red},
	Unsure:    {53, ansi.Magenta},
	Baseline:  {243, ansi.BrightBlack},
	Candidate: {91, ansi.Magenta},
}}
