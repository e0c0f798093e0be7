//! Runs the fragments of a draw, one pixel or one quad at a time (Rule 11.27).

use std::ops::ControlFlow;

use typeshade_ir::eval::{Direct, Lanes, Machine, Primitive};
use typeshade_ir::{Literal, Scalar, StageValue};
use typeshade_runtime::draw::{DrawMachine, Fragment, Fragments, Pass, Raster, Shading, Tile};
use typeshade_runtime::{RunError, Turn};

use crate::invocation::Invocation;
use crate::schedule::{Schedule, State};

/// The memory of some fragments.
struct Memory<'m> {
    input: &'m [u32],
    pixels: &'m mut [u32],
}

impl Machine for Memory<'_> {
    type Lane = Literal;

    fn constant(&mut self, literal: Literal) -> Literal {
        literal
    }

    fn scalar(&self, lane: Literal) -> Scalar {
        lane.scalar()
    }

    fn apply(&mut self, op: Primitive, operands: &[Literal]) -> Literal {
        Direct.apply(op, operands)
    }
}

fn words_at(words: &[u32], offset: Literal, first: usize, count: usize) -> Lanes<Literal> {
    words[offset.bits() as usize + first..][..count].iter().copied().map(Literal::U32).collect()
}

impl DrawMachine for Memory<'_> {
    fn input(&mut self, offset: Literal, first: usize, count: usize) -> Lanes<Literal> {
        words_at(self.input, offset, first, count)
    }

    fn load(&mut self, offset: Literal, first: usize, count: usize) -> Lanes<Literal> {
        words_at(self.pixels, offset, first, count)
    }

    fn store_if(&mut self, condition: Literal, offset: Literal, first: usize, words: &[Literal]) {
        if condition == Literal::Bool(true) {
            let places = self.pixels[offset.bits() as usize + first..].iter_mut();
            places.zip(words).for_each(|(place, word)| *place = word.bits() as u32);
        }
    }
}

/// The invocations that run together: one, or a quad.
type Team<'a> = Vec<(Invocation<'a>, State)>;

impl<'a> Schedule<'a, '_> {
    pub(crate) fn draw(&mut self, pass: Pass<'_>) -> Result<(), RunError> {
        let shading = Shading::new(
            &pass,
            &self.run.program.module,
            &self.run.code.function,
            self.run.in_quads,
        );
        let side = if shading.in_quads { 2 } else { 1 };
        let mut team =
            Team::from_iter((0..side * side).map(|_| (Invocation::default(), State::Ready)));
        if shading.is_tiled {
            return self.draw_tiles(pass, &shading, &mut team);
        }
        let size @ [width, height] = pass.canvas.size();
        let mut memory = Memory { input: &[], pixels: shading.pixels(pass.canvas) };
        for top in (0..height).step_by(side as usize) {
            for left in (0..width).step_by(side as usize) {
                if self.run.report.has_trap_before(Turn::of([left, top, 0])) {
                    return Ok(());
                }
                self.run.report.reach(|| Turn::of([left, top, 0]));
                self.shade(&shading, &mut team, &mut memory, |memory, corner| {
                    let pixel = [left + corner % 2, top + corner / 2];
                    Fragment::covering(memory, pixel.map(Literal::U32), size.map(Literal::U32))
                })?;
            }
            self.progress(side.min(height - top))?;
        }
        Ok(())
    }

    fn draw_tiles(
        &mut self,
        pass: Pass<'_>,
        shading: &Shading,
        team: &mut Team<'a>,
    ) -> Result<(), RunError> {
        let height = pass.canvas.size()[1] as usize;
        let raster = Raster::new(pass, shading, &|_, work| work())?;
        let mut tile = Tile::new(&raster);
        let rows_before = |tile: usize| (tile * height / raster.tiles()) as u32;
        for number in 0..raster.tiles() {
            let [left, top] = raster.corner(number);
            self.run.report.reach(|| Turn::of([0, top, 0]));
            if self.run.report.has_trap_before(Turn::of([left, top, 0])) {
                break;
            }
            let mut shaded = Ok(());
            _ = tile.draw(number, &mut |Fragments { corner, count, input, pixels }| {
                let mut memory = Memory { input, pixels };
                shaded = (0..count).step_by(team.len()).try_for_each(|first| {
                    self.shade(shading, team, &mut memory, |memory, own| {
                        shading.listed(memory, Literal::U32(first + own), corner.map(Literal::U32))
                    })?;
                    self.progress(0)
                });
                if shaded.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            });
            shaded?;
            self.progress(rows_before(number + 1) - rows_before(number))?;
        }
        Ok(())
    }

    fn shade(
        &mut self,
        shading: &Shading,
        team: &mut Team<'a>,
        memory: &mut Memory<'_>,
        fragment: impl Fn(&mut Memory<'_>, u32) -> Fragment<Literal>,
    ) -> Result<(), RunError> {
        let function = &self.run.code.function;
        let Some(entry) = function.entry() else { return Ok(()) };
        let fragments = Lanes::from_iter((0..team.len() as u32).map(|own| fragment(memory, own)));
        for ((invocation, state), fragment) in team.iter_mut().zip(&fragments) {
            let [x, y] = fragment.pixel.map(|lane| lane.bits() as u32);
            self.start(invocation, [x, y, 0], fragment.inputs(memory, entry).into_iter().flatten());
            invocation.helper = fragment.is_helper == Literal::Bool(true);
            *state = State::Ready;
        }
        self.run_quad(team)?;
        for ((invocation, state), fragment) in team.iter().zip(&fragments) {
            let lanes = |output: &StageValue| {
                let first =
                    output.field.map_or(0, |field| function.signature.result.lane_offset(field));
                Lanes::from_slice(&invocation.stack[first..][..output.ty.lane_count()])
            };
            if *state == State::Done && !invocation.helper {
                shading.merge(memory, entry, fragment, lanes);
            }
        }
        Ok(())
    }
}
