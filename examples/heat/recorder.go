package main

import (
	"image"
	"image/color"
	"image/gif"

	"github.com/goccl/goccl/ccl"
)

// A recorder reads snapshots of the plate without stalling the compute queue.
type recorder struct {
	kernels                     *Kernels
	computeQueue, snapshotQueue *ccl.Queue
	pool                        *ccl.Pool
	pixels                      *ccl.Pinned[uint8] // transfers to pinned memory can overlap kernels
	pendingRead                 *ccl.Event         // the read into pixels, or nil
	size                        int
	animation                   gif.GIF
}

// enqueueSnapshot quantizes plate on the compute queue, so that later steps may overwrite it,
// and reads the result on the snapshot queue. It blocks until the previous read completes.
func (r *recorder) enqueueSnapshot(plate *ccl.Buffer[float32]) error {
	if err := r.appendPendingFrame(); err != nil {
		return err
	}
	indexes, err := ccl.NewPooledBuffer[uint8](r.pool, plate.Len())
	if err != nil {
		return err
	}
	defer indexes.Destroy() // the pool reuses it only after the read completes
	quantized, err := r.kernels.EnqueueQuantize(r.computeQueue, ccl.Range(plate.Len()), nil, QuantizeArgs{Indexes: indexes, Current: plate})
	if err != nil {
		return err
	}
	if r.pendingRead, err = indexes.EnqueueRead(r.snapshotQueue, r.pixels.Data(), quantized); err != nil {
		return err
	}
	r.pendingRead.SetName("snapshot")
	return r.snapshotQueue.Flush()
}

// appendPendingFrame waits for pendingRead, and appends its pixels to the animation.
func (r *recorder) appendPendingFrame() error {
	if r.pendingRead == nil {
		return nil
	}
	if err := r.pendingRead.Wait(); err != nil {
		return err
	}
	r.pendingRead = nil
	frame := image.NewPaletted(image.Rect(0, 0, r.size, r.size), heatPalette)
	copy(frame.Pix, r.pixels.Data())
	r.animation.Image, r.animation.Delay = append(r.animation.Image, frame), append(r.animation.Delay, 5)
	return nil
}

// heatPalette is a gradient from black through red and yellow to white.
var heatPalette = func() (p color.Palette) {
	clampToByte := func(v int) uint8 { return uint8(min(max(v, 0), 255)) }
	for i := range 256 {
		p = append(p, color.RGBA{clampToByte(3 * i), clampToByte(3*i - 255), clampToByte(3*i - 510), 255})
	}
	return p
}()
