//! Evaluates a model from its tape, a tile of runs at a time.
//!
//! Each loop over a tile is a function that is never inlined, so that browsers keep its values in registers.

use super::{Formulas, ROW_TOLERANCE};
use crate::formula::operation::Operand;
use crate::formula::tape::Tape;
use crate::formula::tile::TileRegisters;
use crate::math::vector::{Lanes, PAIRS, both, held, in_fours, indices};
use crate::model::family::batch::{Batched, Fused, Tile, TileField};
use wide::f64x2;

/// Nominal nanoseconds for one run in a pass over the tile that does next to nothing.
const PASS_TIME: f64 = 0.6;

/// Two chances that add up to 1 within this are complements, but for rounding.
const COMPLEMENT_ROUNDING: f64 = 1e-15;

impl Batched for Formulas {
    fn tile_field(&self) -> Box<dyn TileField + '_> {
        self.built_in.as_ref().map_or_else(|| self.tape_field(&self.tape, &[]), |(compiled, _)| compiled.tile_field())
    }

    fn sloped_field(&self) -> Result<Box<dyn TileField + '_>, String> {
        self.slope_tape().map(|sloped| self.tape_field(&sloped.tape, &sloped.entries))
    }

    fn fused(&self) -> Option<&dyn Fused> {
        self.built_in.as_ref()?.0.fused()
    }

    fn step_time(&self) -> f64 {
        self.built_in.as_ref().map_or_else(|| self.tape_time(), |(compiled, _)| compiled.step_time())
    }
}

impl Formulas {
    /// `tape` is the model's own, or that with the operations for the entries of `slope` after it.
    fn tape_field<'a>(&'a self, tape: &'a Tape, slope: &'a [Option<Operand>]) -> Box<dyn TileField + 'a> {
        let by_state = |value: &dyn Fn(usize) -> f64| (0..self.x.len()).map(value).chain([f64::NAN]).collect();
        let registers = TileRegisters::new(tape, self.field.len());
        let last = Operand::plain(registers.last());
        let is_only_read_whole = self.field.iter().all(|&f| f == last || f.register != last.register);
        let is_direct = is_only_read_whole && slope.is_empty() && self.field_start < tape.end();
        let is_read = |column: &usize| {
            let results = self.field.iter().chain(slope.iter().flatten());
            results.chain(tape.operands()).any(|operand| operand.register == self.field.len() + column)
        };
        Box::new(TapeField {
            model: self,
            slope,
            end: tape.end() - usize::from(is_direct),
            direct: is_direct.then_some(last),
            registers,
            columns: (0..self.x[0].len()).filter(is_read).map(|j| (j, by_state(&|state| self.x[state][j]))).collect(),
            classes: by_state(&|state| self.class_of[state] as f64),
            sampled: [f64x2::ZERO; PAIRS],
        })
    }

    fn tape_time(&self) -> f64 {
        let entries = if self.feedback { self.rows.iter().map(Vec::len).sum() } else { 0 };
        self.tape.time() + PASS_TIME * (self.field.len() + self.x[0].len() + entries) as f64
    }
}

struct TapeField<'a> {
    model: &'a Formulas,
    slope: &'a [Option<Operand>],
    registers: TileRegisters<'a>,
    /// Where the operations that fill registers end.
    end: usize,
    /// The result of the last operation, if it can go straight to the coordinate of f that it is. That saves a pass.
    direct: Option<Operand>,
    /// Each column of x that is read, with its number; and the class. They are tables for `gather`.
    columns: Vec<(usize, Vec<f64>)>,
    classes: Vec<f64>,
    /// With feedback, each run's state.
    sampled: Lanes,
}

impl TileField for TapeField<'_> {
    fn memory(&self) -> usize {
        usize::from(self.model.feedback)
    }

    fn evaluate(&mut self, tile: &mut Tile, noise: &[Lanes]) {
        let model = self.model;
        let width = tile.width();
        self.registers.run(0..model.field_start, &tile.theta, width);
        if model.feedback {
            self.move_chain(tile, &noise[0]);
        }
        let states = if model.feedback { &self.sampled } else { &noise[0] };
        for (index, column) in &self.columns {
            gather(&mut self.registers.own_inputs()[*index][..width], column, states);
        }
        for (register, draws) in self.registers.own_inputs()[model.x[0].len()..].iter_mut().zip(&noise[1..]) {
            read_out(&mut register[..width], &Operand::plain(0), draws);
        }
        self.registers.run(model.field_start..self.end, &tile.theta, width);
        for (out, operand) in tile.field.iter_mut().zip(&model.field) {
            if self.direct == Some(*operand) {
                self.registers.run_last(&tile.theta, &mut out[..width]);
            } else {
                read_out(&mut out[..width], operand, self.registers.source(&tile.theta, operand));
            }
        }
        for (out, entry) in tile.slope.iter_mut().zip(self.slope) {
            if let Some(operand) = entry {
                read_out(&mut out[..width], operand, self.registers.source(&tile.theta, operand));
            }
        }
    }

    /// A run that met a row of P(θ) which is no distribution has NaN for its class.
    fn mark_undefined(&self, tile: &mut Tile) {
        let Some(classes) = tile.memory.first() else { return };
        for coordinate in &mut tile.theta {
            for (theta, class) in coordinate.iter_mut().zip(classes) {
                *theta |= class.is_nan();
            }
        }
    }
}

impl TapeField<'_> {
    fn move_chain(&mut self, tile: &mut Tile, draws: &Lanes) {
        let width = tile.width();
        let classes = &mut tile.memory[0];
        for (class, row) in self.model.rows.iter().enumerate() {
            let choice = RowChoice { class, classes, draws };
            let states = &mut self.sampled[..width];
            match row[..] {
                [(first, chance), (second, rest)] if are_complements(chance, rest) => {
                    choice.of_two([first, second], &chance, self.registers.source(&tile.theta, &chance), states)
                }
                _ => choice.of_many(row, &self.registers, &tile.theta, states),
            }
        }
        if self.model.rows.len() == self.model.x.len() {
            *classes = self.sampled;
        } else {
            gather(&mut classes[..width], &self.classes, &self.sampled);
        }
    }
}

/// Whether two chances are p and 1 − p, as in the commonest row.
fn are_complements(chance: Operand, rest: Operand) -> bool {
    let total_at_zero = (chance.of(f64x2::ZERO) + rest.of(f64x2::ZERO)).as_array()[0];
    chance.register == rest.register && chance.scale == -rest.scale && (total_at_zero - 1.0).abs() < COMPLEMENT_ROUNDING
}

#[inline(never)]
fn read_out(out: &mut [f64x2], &operand: &Operand, source: &Lanes) {
    in_fours(
        out,
        [source, source, source],
        #[inline(always)]
        |_, [source, ..]| operand.of(source),
    );
}

/// Gives each run of one class its next state, as `pick` would choose it from that class's row; or NaN, if the row is
/// no distribution.
struct RowChoice<'a> {
    class: usize,
    classes: &'a Lanes,
    draws: &'a Lanes,
}

impl RowChoice<'_> {
    /// For a row p, 1 − p, which needs no adding up.
    #[inline(never)]
    fn of_two(&self, [first, second]: [usize; 2], &chance: &Operand, source: &Lanes, states: &mut [f64x2]) {
        let class = both(self.class as f64);
        let to_second = both((second - first) as f64);
        let first = both(first as f64);
        let half = held(0.5);
        let reach = held(0.5 + ROW_TOLERANCE);
        in_fours(
            states,
            [source, self.draws, self.classes],
            #[inline(always)]
            |earlier, [source, draw, own_class]| {
                let chance = chance.of(source);
                let picked = (draw.simd_ge(chance) & to_second) + first;
                let is_valid = (chance - half).abs().simd_le(reach);
                own_class.simd_eq(class).select(picked | !is_valid, earlier)
            },
        );
    }

    #[inline(never)]
    fn of_many(&self, row: &[(usize, Operand)], registers: &TileRegisters, theta: &[Lanes], states: &mut [f64x2]) {
        let width = states.len().min(PAIRS);
        let [mut picked, mut total, mut least] = [[f64x2::ZERO; PAIRS]; 3];
        for &(next, chance) in row {
            let source = registers.source(theta, &chance);
            for pair in 0..width {
                picked[pair] = picked[pair].fast_max(self.draws[pair].simd_ge(total[pair]) & both(next as f64));
                total[pair] += chance.of(source[pair]);
                least[pair] = least[pair].fast_min(chance.of(source[pair]));
            }
        }
        let class = both(self.class as f64);
        let one = held(1.0);
        let tolerance = held(ROW_TOLERANCE);
        for pair in 0..width {
            let is_valid = ((total[pair] - one).abs() - least[pair]).simd_le(tolerance);
            states[pair] = self.classes[pair].simd_eq(class).select(picked[pair] | !is_valid, states[pair]);
        }
    }
}

/// Looks up each lane's state in `table`, whose last entry stands for a run that has no state.
#[inline(never)]
fn gather(out: &mut [f64x2], table: &[f64], states: &Lanes) {
    if let [zero, one, _] = *table {
        let unit = held(1.0);
        return in_fours(
            out,
            [states, states, states],
            #[inline(always)]
            |_, [state, ..]| (unit - state) * both(zero) + state * both(one),
        );
    }
    let no_state = both((table.len() - 1) as f64);
    for (out, states) in out.iter_mut().zip(states) {
        let [a, b] = indices(states.simd_lt(no_state).select(*states, no_state));
        *out = [table[a], table[b]].into();
    }
}
