package timeline

import (
	"image/color"
	"io"
	"strings"

	"golang.org/x/text/encoding/charmap"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgpdf"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/goccl/goccl/internal/display"
)

// Formats lists the formats of [Chart.Write].
var Formats = []string{"svg", "png", "pdf"}

const pixelsPerPoint = 2

var textStyle = text.Style{
	Color:   color.Gray{Y: 0x22},
	Font:    font.Font{Typeface: "Liberation", Variant: "Sans", Size: 11},
	Handler: plot.DefaultTextHandler,
}

func newCanvas(format string, width, height vg.Length) vg.CanvasWriterTo {
	switch format {
	case "png":
		return vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(width, height), vgimg.UseDPI(pixelsPerPoint*72))}
	case "pdf":
		return pdfCanvas{vgpdf.New(width, height)}
	}
	return svgCanvas{vgsvg.New(width, height)}
}

// svgCanvas adds fallback fonts with the same metrics, for viewers without Liberation Sans.
type svgCanvas struct{ *vgsvg.Canvas }

func (c svgCanvas) WriteTo(w io.Writer) (int64, error) {
	const family = `style="font-family:Liberation Sans` // in a name, the quotation mark is escaped
	var svg strings.Builder
	if _, err := c.Canvas.WriteTo(&svg); err != nil {
		return 0, err
	}
	return strings.NewReader(strings.ReplaceAll(svg.String(), family, family+",Arial,Helvetica,sans-serif")).WriteTo(w)
}

// pdfCanvas encodes text: vgpdf embeds its fonts as Windows-1252, but does not convert from UTF-8.
type pdfCanvas struct{ *vgpdf.Canvas }

func (c pdfCanvas) FillString(face font.Face, position vg.Point, s string) {
	encoded, _ := charmap.Windows1252.NewEncoder().String(s) // formatLabel has escaped all other characters
	c.Canvas.FillString(face, position, encoded)
}

// formatLabel returns s as one line of at most width. Characters that format cannot render
// become escapes; an SVG viewer uses its own fonts.
func formatLabel(s, format string, width vg.Length) string {
	face := font.DefaultCache.Lookup(textStyle.Font, textStyle.Font.Size).Face
	s = display.Escape(display.EscapeControls(s), func(r rune) bool {
		glyph, _ := face.GlyphIndex(nil, r)
		_, encodable := charmap.Windows1252.EncodeRune(r)
		return format == "svg" || glyph != 0 && (format == "png" || encodable)
	})
	// Long names tend to differ at their ends, so the middle is elided.
	runes := []rune(s)
	for halfLength := min(len(runes), int(width)) / 2; halfLength > 0 && textStyle.Width(s) > width; halfLength-- {
		s = string(runes[:halfLength]) + "…" + string(runes[len(runes)-halfLength:])
	}
	return s
}
