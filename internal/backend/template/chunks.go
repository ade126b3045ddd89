package template

const (
	// MaxInline is the largest block that is copied or cleared without a call.
	MaxInline = 128
	// MaxChunks is how many parts such a block may have.
	MaxChunks = MaxInline / maxWidth

	maxWidth = 16
)

// Chunks are the parts of a block, all of one width. The last may overlap the one
// before it. Parts under 16 bytes come at most two at a time.
type Chunks struct{ size, Width, Count int32 }

// Cut returns those of a block of some size.
func Cut(size uint32) Chunks {
	c := Chunks{size: int32(size), Width: maxWidth}
	for c.Width > max(c.size, 1) {
		c.Width /= 2
	}
	c.Count = (c.size + c.Width - 1) / c.Width
	return c
}

// Offset returns where in the block a part starts.
func (c Chunks) Offset(i int32) int32 { return min(i*c.Width, c.size-c.Width) }
