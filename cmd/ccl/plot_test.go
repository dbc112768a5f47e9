package main

import (
	"bytes"
	"compress/zlib"
	"encoding/hex"
	"encoding/xml"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// readLegend returns the color of each name in the legend of a profile's plot.
func (r *commandRunner) readLegend(profileName string) map[string]color.RGBA {
	r.requireSuccess("plot", profileName, "-o", "legend.svg")
	entry := regexp.MustCompile(`style="fill:#(\w{6})" />\s*<text[^>]*>([^<]*)</text>`)
	colors := map[string]color.RGBA{}
	for _, match := range entry.FindAllStringSubmatch(r.readFile("legend.svg"), -1) {
		if match[1] == "FFFFFF" { // the background
			continue
		}
		rgb, err := hex.DecodeString(match[1])
		require.NoError(r.t, err)
		colors[match[2]] = color.RGBA{rgb[0], rgb[1], rgb[2], 0xff}
	}
	return colors
}

func (r *commandRunner) readSVGTexts(name string) []string {
	var svg struct {
		Texts []string `xml:"g>text"`
	}
	require.NoError(r.t, xml.Unmarshal([]byte(r.readFile(name)), &svg))
	return svg.Texts
}

// findPixels returns the bounds and the number of the pixels of one color, above the legend.
func (r *commandRunner) findPixels(name string, c color.RGBA) (bounds image.Rectangle, count int) {
	const legend = 60
	img, err := png.Decode(strings.NewReader(r.readFile(name)))
	require.NoError(r.t, err)
	for y := range img.Bounds().Dy() - legend {
		for x := range img.Bounds().Dx() {
			if color.RGBAModel.Convert(img.At(x, y)) == c {
				bounds, count = bounds.Union(image.Rect(x, y, x+1, y+1)), count+1
			}
		}
	}
	return bounds, count
}

func TestPlotPositionsCommandsInTimeAndByQueue(t *testing.T) {
	runner := newCommandRunner(t)
	runner.writeFile("out.tsv", "copy\t1000\t2000\twrite\ncompute\t2000\t5000\tblur\n")
	runner.requireSuccess("plot", "out.tsv", "-o", "all.PNG")
	colors := runner.readLegend("out.tsv")
	write, _ := runner.findPixels("all.PNG", colors["write"])
	blur, _ := runner.findPixels("all.PNG", colors["blur"])
	assert.InEpsilon(t, 3*write.Dx(), blur.Dx(), 0.02)
	assert.InDelta(t, write.Max.X, blur.Min.X, 4)
	assert.Less(t, write.Max.Y, blur.Min.Y)

	runner.requireSuccess("plot", "out.tsv", "-o", "part.png", "--from", "500ns", "--to", "1.5us")
	write, _ = runner.findPixels("part.png", colors["write"])
	blur, _ = runner.findPixels("part.png", colors["blur"])
	assert.InEpsilon(t, write.Dx(), blur.Dx(), 0.02)
}

func TestPlotStacksConcurrentCommands(t *testing.T) {
	runner := newCommandRunner(t)
	runner.writeFile("out.tsv", "q\t0\t100\tlong\nq\t20\t50\tinside\n")
	runner.requireSuccess("plot", "out.tsv", "-o", "out.png")
	colors := runner.readLegend("out.tsv")
	long, _ := runner.findPixels("out.png", colors["long"])
	inside, _ := runner.findPixels("out.png", colors["inside"])
	assert.InEpsilon(t, 0.3*float64(long.Dx()), inside.Dx(), 0.02)
	assert.False(t, long.Overlaps(inside))
}

func TestPlotOfManyCommandsShowsTheirShares(t *testing.T) {
	runner := newCommandRunner(t)
	var text strings.Builder
	for start := 0; start < 5_000_000; start += 100 {
		fmt.Fprintf(&text, "q\t%d\t%d\thalf\nq\t%d\t%d\tquarter\n", start, start+50, start+50, start+75)
	}
	runner.writeFile("out.tsv", text.String())
	runner.requireSuccess("plot", "out.tsv", "-o", "out.png")
	colors := runner.readLegend("out.tsv")
	_, half := runner.findPixels("out.png", colors["half"])
	_, quarter := runner.findPixels("out.png", colors["quarter"])
	assert.InEpsilon(t, 2*quarter, half, 0.1)

	assert.Equal(t, "Wrote out.svg\n", runner.requireSuccess("plot", "out.tsv"))
	assert.Less(t, len(runner.readFile("out.svg")), 100_000)
	assert.Subset(t, runner.readSVGTexts("out.svg"), []string{"q", "half", "quarter", "Time (ms)", "4"})
}

func TestPlotOfManyNamesAndQueuesStaysReadable(t *testing.T) {
	runner := newCommandRunner(t)
	var text strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&text, "q%d\t%d\t%d\tname%d\n", i, i, 2*i, i)
	}
	runner.writeFile("out.tsv", text.String())
	runner.requireSuccess("plot", "out.tsv")
	assert.Subset(t, runner.readSVGTexts("out.svg"), []string{"q0", "969 other queues", "name999", "981 other names"})
}

func TestPlotColorDependsOnTheNameAndNotOnItsRank(t *testing.T) {
	runner := newCommandRunner(t)
	runner.writeFile("first.tsv", "q\t0\t9\tWRITE_BUFFER\nq\t9\t10\tblur\n")
	runner.writeFile("second.tsv", "q\t0\t50\tsum\nq\t50\t60\tblur\nq\t60\t61\tWRITE_BUFFER\n")
	first := runner.readLegend("first.tsv")
	require.Subset(t, slices.Collect(maps.Keys(first)), []string{"WRITE_BUFFER", "blur"})
	assert.Subset(t, runner.readLegend("second.tsv"), first)

	// Twelve names include hash collisions.
	var ascending, descending strings.Builder
	for i := range 12 {
		fmt.Fprintf(&ascending, "q\t0\t%d\tname%d\n", 1+i, i)
		fmt.Fprintf(&descending, "q\t0\t%d\tname%d\n", 12-i, i)
	}
	runner.writeFile("first.tsv", ascending.String())
	runner.writeFile("second.tsv", descending.String())
	first = runner.readLegend("first.tsv")
	assert.Equal(t, first, runner.readLegend("second.tsv"))
	distinctColors := map[color.RGBA]bool{}
	for _, c := range first {
		distinctColors[c] = true
	}
	assert.Len(t, distinctColors, 12)
}

func TestPlotKeepsNamesAsText(t *testing.T) {
	runner := newCommandRunner(t)
	runner.writeFile("out.tsv", "<b>&'q'\t0\t5000\t</text><script>\nété\t5\t9\t\"求和\t\x1b\"\nq\t0\t0\t"+strings.Repeat("a", 5000)+"z\n")
	runner.requireSuccess("plot", "out.tsv", "--title", "$a_{$ <!--\n")
	texts := runner.readSVGTexts("out.svg")
	assert.Subset(t, texts, []string{"<b>&'q'", "</text><script>", "été", `求和\t\x1b`, `$a_{$ <!--\n`})
	assert.Regexp(t, `^a{5,50}…a{5,50}z$`, texts[len(texts)-1])

	runner.requireSuccess("plot", "out.tsv", "-o", "out.pdf")
	var page bytes.Buffer
	_, stream, _ := strings.Cut(runner.readFile("out.pdf"), "stream\n")
	content, err := zlib.NewReader(strings.NewReader(stream))
	require.NoError(t, err)
	_, err = io.Copy(&page, content)
	require.NoError(t, err)
	for _, expected := range []string{"(\xe9t\xe9)", "(Time \\(\xb5s\\))", `(\\u6c42\\u548c\\t\\x1b)`} {
		assert.Contains(t, page.String(), expected)
	}
}

func TestPlotOfAnEmptyRange(t *testing.T) {
	runner := newCommandRunner(t)
	runner.writeFile("empty.tsv", "\n")
	assert.Contains(t, runner.requireFailure(exitFailure, "plot", "empty.tsv"), "no commands")
	runner.writeFile("out.tsv", sampleProfile)
	assert.Contains(t, runner.requireFailure(exitFailure, "plot", "out.tsv", "--from", "1s"), "the last command ends at 60 ns")

	runner.writeFile("instant.tsv", "q\t7\t7\tmarker\nq\t0\t9000000000000000000\tbroken\n")
	_, stderr := runner.run(0, "plot", "instant.tsv")
	assert.Contains(t, stderr, "omitted 1 command with invalid timestamps")
	assert.Contains(t, runner.readSVGTexts("instant.svg"), "marker")
}
