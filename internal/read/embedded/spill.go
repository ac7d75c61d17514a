package embedded

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/prometheus/prometheus/tsdb/chunkenc"
)

const (
	// chunksPerExtent weighs the samples that wait in memory against the reads that reach old ones.
	chunksPerExtent = 2
	spillFileSize   = 64 << 20
)

// An extent is some full chunks of a series, moved to a temporary file. There they
// follow the extent before them, so that memory holds only the newest of each series.
type extent struct {
	from, to           int64
	file, offset, size uint32 // size is 0 for no extent
}

const (
	extentHeader = 8 + 8 + 4 + 4 + 4
	chunkHeader  = 8 + 8 + 4 // from, to and the size of the data
)

// spillFiles hold extents. They have no names, and so go when they are closed or the process ends.
type spillFiles struct {
	open   map[uint32]*spillFile
	newest uint32
}

type spillFile struct {
	*os.File
	size uint32
	to   int64 // the time of its newest sample
}

// Spill moves all but the newest samples to temporary files, so that a store that
// keeps growing takes no more memory. After an error they stay in memory.
func (s *Store) Spill() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	var data []byte
	for _, f := range s.families {
		for i, x := range f.series {
			for len(x.chunks) > chunksPerExtent {
				full := x.chunks[:chunksPerExtent]
				if x.spilled.size == 0 {
					full = full[:1+i%chunksPerExtent] // so that the series do not all fill up at once
				}
				data = appendExtent(data[:0], x.spilled, full)
				e, err := s.files.write(data, full[0].from, full[len(full)-1].to)
				if err != nil {
					return fmt.Errorf("moving old samples to a temporary file: %w", err)
				}
				x.spilled, x.chunks = e, slices.Delete(x.chunks, 0, len(full))
			}
		}
	}
	return nil
}

var order = binary.LittleEndian

func appendExtent(data []byte, before extent, chunks []chunk) []byte {
	data = order.AppendUint64(order.AppendUint64(data, uint64(before.from)), uint64(before.to))
	data = order.AppendUint32(order.AppendUint32(order.AppendUint32(data, before.file), before.offset), before.size)
	for _, c := range chunks {
		data = order.AppendUint64(order.AppendUint64(data, uint64(c.from)), uint64(c.to))
		data = append(order.AppendUint32(data, uint32(len(c.data.Bytes()))), c.data.Bytes()...)
	}
	return data
}

func parseExtent(data []byte) (before extent, chunks []chunk) {
	before.from, before.to = int64(order.Uint64(data)), int64(order.Uint64(data[8:]))
	before.file, before.offset, before.size = order.Uint32(data[16:]), order.Uint32(data[20:]), order.Uint32(data[24:])
	for data = data[extentHeader:]; len(data) > 0; {
		end := chunkHeader + order.Uint32(data[16:])
		c := chunk{int64(order.Uint64(data)), int64(order.Uint64(data[8:])), &chunkenc.XORChunk{}}
		c.data.Reset(data[chunkHeader:end])
		chunks, data = append(chunks, c), data[end:]
	}
	return before, chunks
}

func (f *spillFiles) write(data []byte, from, to int64) (extent, error) {
	file := f.open[f.newest]
	if file == nil || file.size > spillFileSize {
		created, err := os.CreateTemp("", "jitdash-samples")
		if err != nil {
			return extent{}, err
		}
		if err := os.Remove(created.Name()); err != nil {
			return extent{}, errors.Join(err, created.Close())
		}
		file = &spillFile{File: created, to: to}
		f.newest++
		f.open[f.newest] = file
	}
	e := extent{from, to, f.newest, file.size, uint32(len(data))}
	if _, err := file.WriteAt(data, int64(e.offset)); err != nil {
		return extent{}, err
	}
	file.size, file.to = file.size+e.size, max(file.to, to)
	return e, nil
}

// read returns the chunks that overlap [from, to] in an extent and those before it, oldest first.
func (f *spillFiles) read(e extent, from, to int64) (all []chunk, err error) {
	for e.size > 0 && e.to >= from && f.open[e.file] != nil {
		size := e.size
		if e.from > to {
			size = extentHeader
		}
		data := make([]byte, size)
		if _, err := f.open[e.file].ReadAt(data, int64(e.offset)); err != nil {
			return nil, fmt.Errorf("reading old samples from a temporary file: %w", err)
		}
		var chunks []chunk
		e, chunks = parseExtent(data)
		all = append(chunks, all...)
	}
	return all, nil
}

// trim closes the files that hold nothing from a time on.
func (f *spillFiles) trim(before int64) {
	for number, file := range f.open {
		if file.to < before {
			file.Close()
			delete(f.open, number)
		}
	}
}
