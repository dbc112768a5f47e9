package command

// GetBlock returns the exact bytes of c.Accesses[index] in its allocation. ok is false
// for a launch, whose accesses are only bounded.
func (c *Command) GetBlock(index int) (block Block, ok bool) {
	a := &c.Accesses[index]
	block = PackedBlock(0, [3]int{a.Size, 1, 1})
	switch op := c.Op.(type) {
	case *BufferTransfer, *Fill, *Migrate:
	case *RectTransfer:
		block = op.InMemory
	case *RectCopy:
		block = [...]Block{op.From, op.To}[index]
	case *ImageTransfer:
		block = a.Memory.locatePixels(op.Region, op.PixelSize)
	case *ImageFill:
		block = a.Memory.locatePixels(op.Region, op.PixelSize)
	case *Map:
		if op.Image != nil {
			block = a.Memory.locatePixels(op.Image.Region, op.Image.PixelSize)
		}
	case *Copy:
		if a.Memory.ImageSize != nil {
			block = a.Memory.locatePixels(op.Region, op.Size/(op.Region[0]*op.Region[1]*op.Region[2]))
		}
	default:
		isFill := c.Kind == KindFill || c.Kind == KindFillImage
		return PackedBlock(a.Offset+c.FillOffset, [3]int{c.Bytes, 1, 1}), isFill
	}
	block.Offset = a.Offset
	return block, true
}

// locatePixels returns the block of a region at the origin of the image m.
func (m *Memory) locatePixels(region [3]int, pixelSize int) Block {
	block := PackedBlock(0, [3]int{m.ImageSize[0] * pixelSize, m.ImageSize[1], m.ImageSize[2]})
	block.Region = [3]int{region[0] * pixelSize, region[1], region[2]}
	return block
}
