//go:build cuda && linux

package gpukernels

import (
	"cmp"
	"context"
	"slices"

	"github.com/gpreg/gpreg/gpukernels/internal/driver"
	"github.com/gpreg/gpreg/internal/batch"
)

// task is the Task of score.cu.
type task uint64

const (
	unscaledLoss task = iota
	scaledLoss
	values
)

// part is as much of a batch as is on the card at once.
type part struct {
	first, count, instructions int
	maxSlot                    int
	order                      []int32 // for each place on the card, the program that is there, counted from first

	// The addresses that the programs' own offsets count from.
	list, code, constants driver.Pointer
}

// eachPart uploads a batch in parts that fit the lane's buffers, with room for
// outputBytes for each program.
func (e *evaluator[T]) eachPart(l *lane, programs *batch.Programs, outputBytes int, use func(part) error) error {
	for first := 0; first < programs.Len(); {
		next := part{first: first, maxSlot: programs.MaxSlot}
		constants := 0
		for _, program := range programs.List[first:] {
			next.count++
			next.instructions += int(program.Len)
			constants += int(program.ConstantCount)
			if max(next.count*outputBytes, 8*(2*next.count+next.instructions+constants)) >= e.budget.bufferBytes {
				break
			}
		}
		if err := e.uploadPart(l, programs, &next, constants); err != nil {
			return err
		}
		if err := use(next); err != nil {
			return err
		}
		first += next.count
	}
	return nil
}

func (e *evaluator[T]) uploadPart(l *lane, programs *batch.Programs, p *part, constants int) error {
	// The interpreter fetches one instruction ahead, so the code has one to spare.
	codeAt := batch.RoundUp(p.count*sizeOf[batch.Program](), 16)
	constantsAt := codeAt + (p.instructions+1)*sizeOf[batch.Instr]()
	bytes := constantsAt + constants*sizeOf[T]()
	if err := l.device.reserve(&l.in, bytes); err != nil {
		return err
	}
	start := programs.List[p.first]
	p.order = l.sorter.longestFirst(view[batch.Program](l.in.host.memory, p.count), programs.List[p.first:][:p.count])
	copy(view[batch.Instr](l.in.host.memory[codeAt:], p.instructions), programs.Code[start.Code:])
	converted := view[T](l.in.host.memory[constantsAt:], constants)
	for i, value := range programs.Constants[start.Constants:][:constants] {
		converted[i] = T(value)
	}
	p.list = l.in.card.memory
	p.code = l.in.card.memory + driver.Pointer(codeAt-int(start.Code)*sizeOf[batch.Instr]())
	p.constants = l.in.card.memory + driver.Pointer(constantsAt-int(start.Constants)*sizeOf[T]())
	return l.stream.Upload(l.in.card.memory, l.in.host.memory[:bytes])
}

// tilesPerLaunch returns how many tiles one launch of a part may take, in whole
// spans, with outputBytes for each program on each tile.
func (s *sample[T]) tilesPerLaunch(p part, outputBytes int) int {
	byTime := s.budget.launchWork / int64(p.instructions*s.tiling.Stride)
	tiles := min(int(byTime), s.budget.bufferBytes/(p.count*outputBytes))
	return max(tiles/batch.SpanTiles, 1) * batch.SpanTiles
}

// launchScore starts the interpreter on every program of a part and every tile of a stretch.
func (s *sample[T]) launchScore(l *lane, p part, rows stretch, what task, out driver.Pointer) error {
	slots := max(p.maxSlot-1, 0)                   // the top one stays in registers
	shared := slots * s.tiling.Block * sizeOf[T]() // for each program
	arguments := []uint64{
		uint64(p.list), uint64(p.code), uint64(p.constants), uint64(p.count),
		uint64(rows.data), uint64(s.tiling.Variables), uint64(s.tiling.Stride),
		uint64(s.tiling.Rows - rows.first*s.tiling.Stride), uint64(slots), uint64(what), uint64(out),
	}
	if s.byBlock && what == unscaledLoss {
		k, err := s.kernel(s.module, "scoreByBlock")
		if err != nil {
			return err
		}
		return l.stream.Launch(k.Kernel, p.count*rows.tiles, s.tiling.Block, shared, arguments...)
	}
	k, err := s.kernel(s.module, "score")
	if err != nil {
		return err
	}
	warps, err := k.warpsPerBlock(shared)
	if err != nil {
		return err
	}
	return l.stream.Launch(k.Kernel, divideUp(p.count, warps)*rows.tiles, warps*warpSize, warps*shared, arguments...)
}

func (s *sample[T]) Values(ctx context.Context, programs *batch.Programs, out []float64) error {
	stride := s.tiling.Stride
	return s.withLane(func(l *lane) error {
		return s.eachPart(l, programs, min(s.tiling.Tiles(), batch.SpanTiles)*stride*sizeOf[T](), func(p part) error {
			return s.eachStretch(l, s.tilesPerLaunch(p, stride*sizeOf[T]()), func(rows stretch) error {
				padded, firstRow := rows.tiles*stride, rows.first*stride
				if err := cmp.Or(ctx.Err(), l.device.reserve(&l.out, p.count*padded*sizeOf[T]())); err != nil {
					return err
				}
				if err := l.launch(func() error { return s.launchScore(l, p, rows, values, l.out.card.memory) }); err != nil {
					return err
				}
				if err := l.finish(p.count * padded * sizeOf[T]()); err != nil {
					return err
				}
				computed := view[T](l.out.host.memory, p.count*padded)
				for program := range p.count {
					column := out[(p.first+int(p.order[program]))*s.tiling.Rows+firstRow:]
					for i, value := range computed[program*padded:][:min(padded, s.tiling.Rows-firstRow)] {
						column[i] = float64(value)
					}
				}
				return nil
			})
		})
	})
}

func (s *sample[T]) Loss(ctx context.Context, programs *batch.Programs, scaling batch.Scaling, scores []batch.Score) error {
	spans := len(s.targets.Spans)
	rowBytes := max(spans, min(s.tiling.Tiles(), batch.SpanTiles)) * sizeOf[batch.Sums]()
	return s.withLane(func(l *lane) error {
		return s.eachPart(l, programs, rowBytes, func(p part) error {
			bytes := spans * p.count * sizeOf[batch.Sums]()
			if err := l.device.reserve(&l.out, bytes); err != nil {
				return err
			}
			err := s.eachStretch(l, s.tilesPerLaunch(p, sizeOf[batch.Sums]()), func(rows stretch) error {
				if err := ctx.Err(); err != nil {
					return err
				}
				if err := l.launch(func() error { return s.launchLoss(l, p, rows, scaling) }); err != nil {
					return err
				}
				if rows.first+rows.tiles < s.tiling.Tiles() {
					return l.finish(0)
				}
				return l.finish(bytes)
			})
			if err != nil {
				return err
			}
			l.scores = slices.Grow(l.scores[:0], p.count)[:p.count]
			s.targets.Score(view[batch.Sums](l.out.host.memory, spans*p.count), scaling, l.scores)
			for place, program := range p.order {
				scores[p.first+int(program)] = l.scores[place]
			}
			return nil
		})
	})
}

// launchLoss starts the kernels that write a stretch's spans to their rows of l.out.
// The tiles of a span that comes in pieces wait in l.scratch for the last.
func (s *sample[T]) launchLoss(l *lane, p part, rows stretch, scaling batch.Scaling) error {
	what := unscaledLoss
	if scaling == batch.Scaled {
		what = scaledLoss
	}
	rowBytes, waiting := p.count*sizeOf[batch.Sums](), rows.first%batch.SpanTiles
	first, tiles := rows.first-waiting, waiting+rows.tiles
	out := l.out.card.memory + driver.Pointer(first/batch.SpanTiles*rowBytes)
	if s.tiling.Tiles() == 1 {
		return s.launchScore(l, p, rows, what, out)
	}
	k, err := s.kernel(s.module, "sumSpans")
	room := min(batch.RoundUp(tiles, batch.SpanTiles), s.tiling.Tiles()-first)
	if err = cmp.Or(err, s.onCard.reserve(&l.scratch, room*rowBytes)); err != nil {
		return err
	}
	if err := s.launchScore(l, p, rows, what, l.scratch.memory+driver.Pointer(waiting*rowBytes)); err != nil || tiles < room {
		return err
	}
	const threads = 4 * warpSize
	sums := p.count * batch.RoundUp(tiles, batch.SpanTiles) / batch.SpanTiles
	return l.stream.Launch(k.Kernel, divideUp(sums, threads), threads, 0,
		uint64(l.scratch.memory), uint64(s.targetsAt(first)), uint64(p.count), uint64(tiles), uint64(out))
}
