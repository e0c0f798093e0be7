//! How the iterations of a loop are spread over a GPU. No choice here changes a result.

use typeshade_ir::layout::Rules;
use typeshade_ir::*;

use super::cost::{Costs, WARP, element_of, traffic};
use super::facts::{Along, Facts, Given};
use super::faults::is_unchecked;
use super::interleave;
use super::occasion::{Machine, Occasion};
use super::request::{BLOCK, Form, Specialisation, WORKGROUP_BYTES, lanes_for, room_for};
use super::specialise::{fixable, holdable, jumps_out};
use super::teams::best_team;
use crate::kernel::{Survey, Use, Variable};

/// The invocations in a workgroup that every WebGPU device allows.
const LANES: u32 = 256;
/// An iteration with more operations than this hides the latency of its own loads.
const LIGHT: f64 = 200.0;
/// A function with fewer expressions than this can be written out dozens of times.
const SHORT: usize = 120;
/// The operations for each of a machine's lanes from which a job is worth a shader of its own.
const WORTH_FIXING: f64 = 256.0;

/// How to run a loop on one [`Occasion`].
#[derive(Clone, Debug)]
pub struct Shape {
    /// How its iterations are spread.
    pub form: Form,
    /// What changes in each.
    pub specialisation: Specialisation,
}

/// What is worked out once about the function of a job.
pub struct Study {
    function: FuncId,
    costs: Costs,
    /// The arrays that it scatters into, of which a workgroup could have its own copies.
    scattered: Vec<GlobalId>,
    /// The numbers of a call that bear on its shape and its cost.
    pub wanted: Vec<Given>,
}

impl Study {
    /// Studies a function of a desugared module.
    pub fn new(module: &Module, function: FuncId) -> Study {
        let body = module.function(function);
        let scattered = Vec::from_iter(privatisable(body).into_iter().map(|(id, _)| id));
        let mut wanted = Facts::new(body, &[]).wanted();
        wanted.extend(scattered.iter().map(|array| Given::Length(*array)));
        Study { function, costs: Costs::new(module, function), scattered, wanted }
    }

    /// Guesses the operations of one call, with those of its callees.
    pub fn operations(&self, module: &Module, known: &[(Given, Literal)]) -> f64 {
        self.costs.of_call(&Facts::new(module.function(self.function), known))
    }

    /// Chooses a shape. Unless it `may_fix`, the shader has none of this call's numbers in it.
    pub fn shape(
        &self,
        module: &Module,
        occasion: &Occasion,
        machine: Machine,
        may_fix: bool,
    ) -> Shape {
        let written = module.function(self.function);
        let facts = Facts::new(written, &occasion.known);
        let operations = self.costs.of_call(&facts);
        let is_long = operations * occasion.count().max(machine.lanes.into()) as f64
            >= WORTH_FIXING * f64::from(machine.lanes);
        let specialisation = Specialisation {
            fixed: if may_fix && is_long && machine.has_warps { fixable(&facts) } else { vec![] },
            held: holdable(&facts, &occasion.in_range),
        };
        let function = specialisation.apply(written);
        let facts = Facts::new(&function, &occasion.known);
        let shaper = Shaper { facts: &facts, occasion, machine, operations };
        let alone = operations + traffic(&facts, &function.body, occasion.warp(WARP));
        let team = || best_team(&facts, &self.costs, occasion, machine, alone);
        let form = if let Some(tiled) = shaper.tiled() {
            tiled
        } else if let Some(team) = team() {
            Form::Shared(team, occasion.combines.clone())
        } else if occasion.is_grid {
            shaper.grid()
        } else if occasion.combines.is_empty() {
            shaper.rows(&self.scattered)
        } else {
            shaper.tree()
        };
        Shape { form, specialisation }
    }
}

/// The arrays of atomics that an iteration only combines into, each with its one operator.
pub(super) fn privatisable(iteration: &Function) -> Vec<(GlobalId, Combine)> {
    let accesses = Survey::of_block(iteration, &iteration.body).accesses;
    let mut found = Vec::new();
    for access in &accesses {
        let (Variable::Global(id), Use::Atomic(combine)) = (access.variable, access.kind) else {
            continue;
        };
        let array =
            access.place.and_then(|place| iteration.base(place)).map(|array| &iteration[array]);
        let flat = array.is_some_and(|array| {
            matches!((&array.kind, &array.ty), (ExprKind::Global(_), Type::Array(_)))
        });
        let mut uses = accesses.iter().filter(|other| other.variable == access.variable);
        if flat
            && !found.contains(&(id, combine))
            && uses.all(|other| [access.kind, Use::Measure].contains(&other.kind))
        {
            found.push((id, combine));
        }
    }
    found
}

struct Shaper<'a> {
    facts: &'a Facts<'a>,
    occasion: &'a Occasion,
    machine: Machine,
    operations: f64,
}

impl Shaper<'_> {
    /// How many times over there are enough iterations to give a lane several.
    fn surplus(&self) -> u32 {
        (self.occasion.count() / self.machine.plenty()) as u32
    }

    fn unrolls(&self) -> bool {
        self.operations < LIGHT && self.surplus() > 0
    }

    /// Whether it is short, with a loop that several iterations can share.
    fn shares_loop(&self) -> bool {
        let function = self.facts.function;
        let mut expressions = 0;
        function.walk_exprs(&function.body, &mut |_, _| expressions += 1);
        expressions < SHORT
            && interleave::merges_a_loop(function)
            && is_unchecked(function, &self.occasion.in_range)
    }

    fn tree(&self) -> Form {
        let params = &self.facts.function.signature.params[1..];
        let each = room_for(params.iter().map(|param| &param.ty));
        let (room, lanes) = (WORKGROUP_BYTES / each, lanes_for(each));
        let unrolled = (BLOCK / lanes).max(if self.unrolls() { 8 } else { 1 });
        let is_vast = self.unrolls() && self.surplus() >= 8;
        let rounds = if is_vast { 1 << (room / lanes).clamp(1, 4).ilog2() } else { 1 };
        Form::Tree { lanes, unrolled, rounds, combines: self.occasion.combines.clone() }
    }

    fn rows(&self, scattered: &[GlobalId]) -> Form {
        let mut room = WORKGROUP_BYTES / 4;
        let fits = |array: &GlobalId| {
            let known = self.occasion.known.iter().find(|(it, _)| *it == Given::Length(*array));
            let length = Some(known?.1.bits() as u32).filter(|length| *length > 0)?;
            let length = length.checked_next_power_of_two()?;
            room = room.checked_sub(length)?;
            Some((*array, length))
        };
        let private = Vec::from_iter(scattered.iter().filter(|_| self.unrolls()).filter_map(fits));
        let rounds =
            if private.is_empty() { 1 } else { self.surplus().clamp(4, 64).next_power_of_two() };
        let is_full = self.occasion.count() >= self.machine.lanes.into();
        let lanes = self.occasion.lanes.unwrap_or(if is_full { LANES } else { 64 });
        let is_adjacent = self.stores_parts_of_words();
        let unrolled = match self.unrolls() {
            _ if is_adjacent || !private.is_empty() => 4,
            true => {
                if self.is_coalesced() {
                    4
                } else {
                    1
                }
            }
            false if self.surplus() > 0 && self.shares_loop() => 4,
            false => 1,
        };
        Form::Rows { lanes, unrolled, is_adjacent, rounds, private }
    }

    /// Loads that each touch many lines keep the memory busy already, and more would only evict them.
    fn is_coalesced(&self) -> bool {
        let lines =
            |lanes| traffic(self.facts, &self.facts.function.body, self.occasion.warp(lanes));
        lines(WARP) <= 1.5 * lines(1)
    }

    /// Whether it is short, and neighbouring iterations store lanes of one word.
    fn stores_parts_of_words(&self) -> bool {
        let function = self.facts.function;
        let mut found = false;
        walk_statements(&function.body, &mut |stmt| {
            let StmtKind::Assign(place, ..) = stmt.kind else { return };
            let Some((array, index)) = element_of(function, place) else { return };
            let size = i64::from(array.ty.stride(Rules::Storage));
            found |= self
                .facts
                .of(index)
                .stride(Along::Column)
                .is_some_and(|it| (1..4).contains(&(it * size)));
        });
        found && self.operations < LIGHT && self.occasion.count() >= self.machine.lanes.into()
    }

    /// Whether the trips of one of its loops may differ from cell to cell.
    fn diverges(&self) -> bool {
        let mut found = false;
        walk_statements(&self.facts.function.body, &mut |stmt| {
            found |= matches!(&stmt.kind, StmtKind::Loop(repeat)
                if self.facts.uniform(repeat).is_none() || jumps_out(self.facts.function, repeat));
        });
        found && self.operations >= LIGHT
    }

    /// For cells whose common loop loads by row and by column, as in a product of matrices.
    fn tiled(&self) -> Option<Form> {
        let Occasion { extent: [width, height, _], is_grid, lanes, .. } = *self.occasion;
        let cells = |side: u32| u64::from(self.machine.lanes / 4 * side * side);
        let suits =
            |side: &u32| self.occasion.count() >= cells(*side) && width.min(height) >= 16 * side;
        let side = [8, 4].into_iter().find(suits)?;
        (is_grid && lanes.is_none() && self.operations >= LIGHT && self.shares_loop())
            .then_some(Form::Grid { lanes: [16, 16], unrolled: [side; 2], is_adjacent: false })
    }

    fn grid(&self) -> Form {
        let [width, height, _] = self.occasion.extent;
        let is_adjacent = self.stores_parts_of_words() && width >= 64;
        let rows = if self.unrolls() && height >= 16 && !is_adjacent { 4 } else { 1 };
        let lanes = self.occasion.lanes.map(|lanes| [lanes, 1]);
        let lanes = lanes.unwrap_or(match (width, height / rows) {
            (..=4, _) => [4, 32],
            (..=16, _) => [16, 8],
            (_, ..4) => [128, 1],
            _ if is_adjacent => [32, 8],
            // Cells that lie close together tend to take the same way.
            (_, 16..) if self.diverges() => [16, 8],
            _ => [64, 4],
        });
        Form::Grid { lanes, unrolled: [if is_adjacent { 4 } else { 1 }, rows], is_adjacent }
    }
}
