package main

import (
	"image"
	"image/color"
	"math"
	"math/rand/v2"

	"github.com/goccl/goccl/ccl"
)

// newGalaxies returns n bodies: two massive cores, each with light stars on circular orbits.
// The parity of a body's index is its galaxy.
func newGalaxies(n int) []Body {
	random := rand.New(rand.NewPCG(1, 2))
	bodies := make([]Body, n)
	bodies[0] = Body{Position: ccl.Float3{-2, -1}, Velocity: ccl.Float3{0.45, 0}, Mass: 1}
	bodies[1] = Body{Position: ccl.Float3{2, 1}, Velocity: ccl.Float3{-0.45, 0}, Mass: 1}
	for i := 2; i < n; i++ {
		core, radius := bodies[i%2], 0.2+0.8*random.Float64()
		speed := radius * math.Pow(radius*radius+softening*softening, -0.75)
		sin, cos := math.Sincos(2 * math.Pi * random.Float64())
		bodies[i] = Body{
			Position: ccl.Float3{core.Position[0] + float32(radius*cos), core.Position[1] + float32(radius*sin), float32(0.02 * random.NormFloat64())},
			Velocity: ccl.Float3{core.Velocity[0] - float32(speed*sin), core.Velocity[1] + float32(speed*cos)},
			Mass:     0.05 / float32(n),
		}
	}
	return bodies
}

// renderBodies projects bodies onto the xy plane.
func renderBodies(bodies []Body) image.Image {
	const side, pixelsPerUnit = 640, 64
	colors := color.Palette{color.Black, color.RGBA{255, 200, 120, 255}, color.RGBA{140, 190, 255, 255}}
	img := image.NewPaletted(image.Rect(0, 0, side, side), colors)
	for i, b := range bodies {
		img.SetColorIndex(int(side/2+b.Position[0]*pixelsPerUnit), int(side/2-b.Position[1]*pixelsPerUnit), uint8(1+i%2))
	}
	return img
}
