//! The functions that run one iteration of a proved kernel loop.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use typeshade_ir::*;

use super::candidate::Candidate;
use super::extract::{Extractor, Pusher};
use super::geometry::IndexSite;
use super::indices::Invariant;
use super::plan::*;
use super::polynomial::Symbol;
use super::proof::Proof;
use super::skipping::Hazards;
use super::split::{Held, Splitter};
use super::staging::Staging;
use super::survey::{Part, Use, Variable};
use crate::compose::{Composer, Term, struct_type};

/// How the functions of one loop reach what lies outside it.
struct Outside {
    /// The struct of the registers that they read, and what each field holds.
    arguments: Option<Arc<Global>>,
    fields: Vec<Held>,
    /// The globals that stand for variables in this loop only.
    views: Vec<(Variable, Arc<Global>)>,
    /// The offsets of each array that is pushed to.
    offsets: Vec<(Variable, Arc<Global>)>,
}

/// Which function of a loop is being written.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    Iteration,
    Count,
    Cell,
}

impl Splitter<'_> {
    /// Adds a step for the pending statements and the loop's header, and one for its iterations.
    pub fn parallel(&mut self, candidate: Candidate) {
        let Candidate {
            origin,
            end_origins,
            ref repeat,
            mut proof,
            staging,
            written,
            reordered,
            is_generated,
        } = candidate;
        let name =
            format!("{}_loop{}", self.scope.function.signature.name, self.kernel.loops.len());
        let site = |((array, origin), forms): ((Variable, Origin), Vec<_>)| {
            let forms = forms.into_iter().collect::<Option<_>>()?;
            Some(IndexSite { memory: self.memory(array)?.0, origin, forms })
        };
        proof.geometry.reads =
            std::mem::take(&mut proof.elements).into_iter().filter_map(site).collect();

        self.pending.extend(repeat.init.iter().cloned());
        let start = self.register(Held::Value(Variable::Local(proof.counted.counter)));
        let (bound, invariants, measure) = self.header(start, &proof);
        let mut lent = Vec::new();
        let outside = self.outside(&name, &proof, &mut lent);
        let mut write = |form| self.iteration(&name, repeat, &proof, &outside, form);
        let iteration = write(Form::Iteration).id;
        let count = (!proof.pushed.is_empty()).then(|| write(Form::Count).id);
        let cell = (!proof.nest.is_empty()).then(|| write(Form::Cell));

        let arrays = outside.offsets.iter().filter_map(|(array, offsets)| {
            Some([self.memory(*array)?.0, self.kernel.bound[&offsets.id]])
        });
        let pushes = count.map(|count| Pushes { count, arrays: arrays.collect() });
        let grid = cell.map(|cell| self.grid(&name, &cell));
        let is_search = staging.as_ref().is_some_and(|staging| staging.stop.is_some());
        let guess =
            self.guess(&name, proof.hazards, count.filter(|_| !is_search).unwrap_or(iteration));
        let is_the_hosts = |list: &Variable| {
            self.memory(*list)
                .is_some_and(|(at, _)| self.kernel.memories[*at].source != Source::Made)
        };
        let logs =
            self.kernel.module.function(iteration).signature.effects.flags.contains(Effect::LOGS);
        let may_need_order = proof.pushed.iter().any(|list| logs || is_the_hosts(list));
        let in_order = (guess.is_some() || may_need_order || is_search).then(|| {
            let written = if is_search { &written } else { repeat };
            let begun = Loop { init: Block::new(), ..written.clone() };
            self.routine(&[StmtKind::Loop(Box::new(begun)).at(origin)], &[], &[]).0
        });
        let reduction = |&(variable, combine)| (self.register(Held::Value(variable)), combine);
        let reductions = proof.reductions.iter().map(reduction).collect();
        let rehearsal = staging.map(|staging| {
            let mut rehearsal = self.rehearsal(&staging, &proof, &lent);
            let Rehearsal { scans, copied, tickets, claims, .. } = &rehearsal;
            if let [scan] = scans[..]
                && copied.is_empty()
                && tickets.is_empty()
                && !claims
                && proof.reductions.is_empty()
            {
                rehearsal.fused = self.fuse(iteration, &outside, staging.phase, scan.shares);
            }
            rehearsal
        });
        self.kernel.loops.push(LoopVerdict {
            origin,
            step: Some(self.kernel.steps.len()),
            is_generated,
        });
        self.kernel.steps.push(Step::Parallel(Box::new(ParallelLoop {
            origin,
            name: name.into(),
            counter: Some(&self.scope.function[proof.counted.counter])
                .filter(|it| !it.generated)
                .map(|it| it.name.clone()),
            stepping: proof.counted.stepping,
            ends: [start, bound],
            end_origins,
            iteration,
            is_heavy: Hazards::of_body(self.scope, &repeat.body).spin,
            is_exact: reordered.is_empty(),
            reductions,
            pushes,
            guess,
            rehearsal,
            in_order,
            grid,
            lent,
            geometry: proof.geometry,
            invariants,
            measure,
        })));
    }

    fn rehearsal(&mut self, staging: &Staging, proof: &Proof, lent: &[usize]) -> Rehearsal {
        let &Staging { phase, ref copied, ref scans, ref tickets, stop, .. } = staging;
        let tickets = tickets.iter().filter_map(|ranks| Some(self.memory(*ranks)?.0)).collect();
        let is_variable =
            |memory: &usize| matches!(self.kernel.memories[*memory].source, Source::Variable(_));
        let memories = copied.iter().filter_map(|variable| Some(self.memory(*variable)?.0));
        let mut copied: Vec<_> = memories.chain(lent.iter().copied().filter(is_variable)).collect();
        copied.sort_unstable();
        let scan = |(total, shares, combine)| {
            Some(Scan {
                shares: self.memory(shares)?.0,
                total: self.register(Held::Value(total)),
                combine,
            })
        };
        let scans = scans.iter().copied().filter_map(scan).collect();
        let stop = proof
            .reductions
            .iter()
            .position(|(variable, _)| Some(*variable) == stop.map(Variable::Local));
        let phase = self.register(Held::Value(Variable::Local(phase)));
        Rehearsal {
            phase,
            copied,
            scans,
            tickets,
            fused: None,
            claims: !proof.claims.is_empty(),
            stop,
        }
    }

    /// Adds the function of [`Rehearsal::fused`]. A driver compiles it once for each phase, so it may
    /// do nothing that two copies could round in two ways.
    fn fuse(
        &mut self,
        iteration: FuncId,
        outside: &Outside,
        phase: LocalId,
        shares: usize,
    ) -> Option<FuncId> {
        let mut function = Function::clone(self.kernel.module.function(iteration));
        let field =
            outside.fields.iter().position(|held| *held == Held::Value(Variable::Local(phase)))?;
        let arguments = outside.arguments.as_ref()?.id;
        let phase = function.add_param("phase", Type::U32, Passing::Value);
        let share =
            function.add_param("share", self.kernel.memories[shares].ty.part(0)?, Passing::Write);
        let global = |id: ExprId| match &function[id].kind {
            ExprKind::Global(global) => Some(global.id),
            _ => None,
        };
        let mut replaced = Vec::new();
        let mut rounds = false;
        function.walk_exprs(&function.body, &mut |id, expr| match expr.kind {
            ExprKind::Field(base, at)
                if global(base) == Some(arguments) && at as usize == field =>
            {
                replaced.push((id, phase))
            }
            ExprKind::Index(base, _)
                if global(base).and_then(|id| self.kernel.bound.get(&id)) == Some(&shares) =>
            {
                replaced.push((id, share))
            }
            ExprKind::Binary(..) | ExprKind::Builtin(..) => {
                rounds |= expr.ty.scalar().is_some_and(Scalar::is_float)
            }
            ExprKind::Call(..) => rounds = true,
            _ => {}
        });
        if rounds {
            return None;
        }
        replaced.into_iter().for_each(|(id, param)| function[id].kind = ExprKind::Local(param));
        let signature = function.signature_mut();
        signature.id = FuncId::generated(("fused", iteration));
        signature.name = format!("{}_fused", signature.name).into();
        crate::edit::blank_unreached(&mut function);
        function.refresh_effects();
        let id = function.id();
        self.kernel.module.insert(function);
        Some(id)
    }

    fn guess(&mut self, name: &str, hazards: Hazards, trial: FuncId) -> Option<Guess> {
        let gave_up = hazards.spin.then(|| {
            let ty = Type::Atomic(Scalar::U32);
            let flag =
                self.add_memory(format!("{name}_gave_up").into(), ty.clone(), Source::GaveUp);
            self.view(flag, ty, GlobalKind::Storage, true);
            flag
        });
        (hazards != Hazards::default()).then_some(Guess { hazards, trial, gave_up })
    }

    /// Adds the step that computes the bound and the invariants. Those that can trap are computed
    /// apart, because the loop itself might not reach them.
    fn header(
        &mut self,
        start: Register,
        proof: &Proof,
    ) -> (Register, Vec<Option<Register>>, Option<Routine>) {
        let decisive = proof.geometry.decisive();
        let useful = proof.geometry.useful();
        let mut registers = vec![None; proof.invariants.len()];
        let mut safe = Vec::new();
        let mut risky = Vec::new();
        for (number, invariant) in proof.invariants.iter().enumerate() {
            let symbol = Symbol::Invariant(number);
            match *invariant {
                Invariant::Start => registers[number] = Some(start),
                Invariant::Expr { id, may_trap: true } if decisive.contains(&symbol) => {
                    risky.push((number, id))
                }
                Invariant::Expr { id, may_trap: false }
                    if decisive.contains(&symbol) || useful.contains(&symbol) =>
                {
                    safe.push((number, id));
                }
                Invariant::Expr { .. } => {}
            }
        }
        let mut values: Vec<ExprId> = safe.iter().map(|(_, id)| *id).collect();
        let constants = proof.survey.definitions_for(self.scope.function, &values);
        values.push(proof.counted.bound);
        let computed = self.serial(&constants, &values);
        safe.iter().zip(&computed).for_each(|((number, _), at)| registers[*number] = Some(*at));

        let measure = (!risky.is_empty()).then(|| {
            let values: Vec<ExprId> = risky.iter().map(|(_, id)| *id).collect();
            let (routine, computed) = self.routine(
                &[],
                &proof.survey.definitions_for(self.scope.function, &values),
                &values,
            );
            risky.iter().zip(computed).for_each(|((number, _), at)| registers[*number] = Some(at));
            routine
        });
        (computed[safe.len()], registers, measure)
    }

    fn outside(&mut self, name: &str, proof: &Proof, lent: &mut Vec<usize>) -> Outside {
        let survey = &proof.survey;
        let counter = Held::Value(Variable::Local(proof.counted.counter));
        let mut fields = self.imports(survey);
        fields.retain(|held| *held != counter);
        let start = &self.scope.function[proof.counted.start].kind;
        if matches!(start, ExprKind::Builtin(..))
            || self.scope.function.as_literal(proof.counted.start).is_none()
        {
            fields.push(counter);
        }
        let mut views = Vec::new();
        let mut offsets = Vec::new();
        let written = survey.accesses.iter().filter(|access| access.kind.writes());
        for variable in written.map(|access| access.variable).collect::<indexmap::IndexSet<_>>() {
            let own_ty = self.scope.ty(variable);
            let scatters = proof.scatters.iter().filter(|(scattered, _)| *scattered == variable);
            let ty = scatters.fold(own_ty.clone(), |ty, (_, path)| with_atomic(&ty, path));
            let memory = self.memory(variable).map(|(memory, _)| *memory);
            if proof.pushed.contains(&variable) {
                let name = format!("{}_offsets", self.scope.name(variable)).into();
                let ty = Type::array(Type::U32, None);
                let memory = self.add_memory(name, ty.clone(), Source::Offsets);
                offsets.push((variable, self.view(memory, ty, GlobalKind::Storage, true)));
                fields.retain(|held| *held != Held::Length(variable));
            } else if let Some(memory) = memory.filter(|_| ty != *own_ty) {
                views.push((variable, self.view(memory, ty, GlobalKind::Storage, true)));
            } else if memory.is_none() {
                fields.retain(|held| *held != Held::Value(variable));
                if !proof.reductions.iter().any(|(reduced, _)| *reduced == variable) {
                    let source = Source::Variable(self.register(Held::Value(variable)));
                    let memory = self.add_memory(self.scope.name(variable), own_ty.clone(), source);
                    lent.push(memory);
                    views.push((variable, self.view(memory, ty, GlobalKind::Storage, true)));
                }
            }
        }
        // An array whose elements are bound knows its own length.
        fields.retain(|held| {
            let Held::Length(array) = *held else { return true };
            survey.accesses.iter().all(|a| a.variable != array || a.kind == Use::Measure)
        });
        let described: Vec<_> =
            fields.iter().map(|held| (self.register(*held), self.describe(*held))).collect();
        let arguments =
            (!fields.is_empty()).then(|| self.arguments(format!("{name}_args"), described, lent));
        Outside { arguments, fields, views, offsets }
    }

    /// Declares a read-only struct of registers.
    fn arguments(
        &mut self,
        name: String,
        held: Vec<(Register, (Name, Type))>,
        lent: &mut Vec<usize>,
    ) -> Arc<Global> {
        let mut fields: Vec<Field> = Vec::new();
        for (position, (_, (name, ty))) in held.iter().enumerate() {
            let name = name.replace('.', "_");
            let clashes = fields.iter().any(|field| field.name == name);
            fields.push(Field::new(
                if clashes { format!("{name}_{position}") } else { name },
                ty.clone(),
            ));
        }
        let ty = struct_type(format!("{name}_Struct"), fields);
        let kind = if suits_uniform(&ty) { GlobalKind::Uniform } else { GlobalKind::Storage };
        let registers = held.iter().map(|(register, _)| *register).collect();
        let memory = self.add_memory(name.into(), ty.clone(), Source::Arguments(registers));
        lent.push(memory);
        self.view(memory, ty, kind, false)
    }

    fn iteration(
        &mut self,
        name: &str,
        repeat: &Loop,
        proof: &Proof,
        outside: &Outside,
        form: Form,
    ) -> Arc<Signature> {
        let source = self.scope.function;
        let suffix = ["iteration", "count", "cell"][form as usize];
        let code = Composer::new(format!("{name}_{suffix}"), Type::Void);
        code.edit(|function| self.scope.disguise(function));
        let mut extractor = Extractor::new(source, &code);
        extractor.scatters = &proof.scatters;
        let inner = if form == Form::Cell { &proof.nest[..] } else { &[] };
        let trips: Vec<_> =
            (0..=inner.len()).map(|_| code.hidden_param("trip", Type::U32)).collect();
        for (variable, _) in &proof.reductions {
            let (name, ty) = self.describe(Held::Value(*variable));
            let param = code
                .edit(|function| function.add_param(name.replace('.', "_"), ty, Passing::Write));
            extractor.places.insert(*variable, code.local(param));
        }
        self.import_outside(&code, &mut extractor, proof, outside);
        extractor.push = Some(parallel_push(&code, &extractor, outside, trips[0], form));

        let counter = Variable::Local(proof.counted.counter);
        let start = extractor.places.get(&counter).copied();
        let start = start.unwrap_or_else(|| extractor.term(proof.counted.start));
        extractor.declare_counter(proof.counted, start, trips[0]);
        let mut body = &repeat.body[..];
        for (counted, trip) in inner.iter().zip(&trips[1..]) {
            let [before @ .., Stmt { kind: StmtKind::Loop(nested), .. }] = body else { break };
            extractor.statements(before);
            let is_counter =
                |stmt: &&Stmt| matches!(stmt.kind, StmtKind::Let(l, _) if l == counted.counter);
            let constants: Block =
                nested.init.iter().filter(|stmt| !is_counter(stmt)).cloned().collect();
            extractor.statements(&constants);
            if Effects::of_expr(source, counted.bound).flags.contains(Effect::MAY_TRAP) {
                extractor.term(counted.bound).run();
            }
            let start = extractor.term(counted.start);
            extractor.declare_counter(*counted, start, *trip);
            body = &nested.body;
        }
        extractor.statements(body);
        drop(extractor);
        let function = code.finish();
        let signature = function.signature.clone();
        self.kernel.module.insert(function);
        signature
    }

    fn import_outside<'c>(
        &self,
        code: &'c Composer,
        extractor: &mut Extractor<'c>,
        proof: &Proof,
        outside: &Outside,
    ) {
        for (variable, view) in &outside.views {
            extractor.places.insert(*variable, code.global(view));
        }
        self.import_memories(code, extractor, &proof.survey);
        let Some(arguments) = &outside.arguments else { return };
        for (position, held) in outside.fields.iter().enumerate() {
            let field = code.global(arguments).part(position as u32);
            match *held {
                Held::Value(Variable::Global(id)) => code.global(self.scope.global(id)).set(field),
                Held::Value(Variable::Local(local)) if local == proof.counted.counter => {
                    extractor.places.insert(Variable::Local(local), field);
                }
                // A copy of a scalar or vector reads better, and a debugger shows it.
                Held::Value(Variable::Local(local)) if field.ty().lanes().is_some() => {
                    extractor.declare(local, Some(field.copy()), false);
                }
                Held::Value(variable) => _ = extractor.places.insert(variable, field),
                Held::Length(array) => _ = extractor.lengths.insert(array, field),
                Held::Capacity(_) => unreachable!("only a routine asks for one"),
            }
        }
    }

    /// Adds the compute entry with which a CPU tier runs a nest's cells.
    fn grid(&mut self, name: &str, cell: &Arc<Signature>) -> Grid {
        let code = Composer::new(format!("{name}_cells"), Type::Void);
        code.make_compute_entry([1; 3]);
        let id = code.input("id", BuiltinValue::GlobalInvocationId);
        let trips = (0..cell.params.len() as u32).rev().map(|axis| id.part(axis));
        code.call(cell, trips).run();
        let entry = code.finish();
        let grid = Grid { cell: cell.id, entry: entry.id() };
        self.kernel.module.insert(entry);
        grid
    }
}

/// Whether a struct can be a uniform on every target without padding its arrays.
pub(crate) fn suits_uniform(ty: &Type) -> bool {
    match ty {
        Type::Array(_) | Type::Matrix(_, 2, _) => false,
        Type::Struct(def) => {
            def.fields.iter().all(|field| suits_uniform(&field.ty))
                && ty.layout(layout::Rules::Uniform).size <= 4096
        }
        _ => true,
    }
}

/// The type with an atomic for the integer at the end of a path. The layout is the same.
fn with_atomic(ty: &Type, path: &[Part]) -> Type {
    match (ty, path) {
        (Type::Scalar(scalar), []) => Type::Atomic(*scalar),
        (Type::Array(array), [Part::Element, rest @ ..]) => {
            Type::array(with_atomic(&array.element, rest), array.length)
        }
        (Type::Struct(def), [Part::Field(position), rest @ ..]) => {
            let mut fields = def.fields.clone();
            let field = &mut fields[*position as usize];
            field.ty = with_atomic(&field.ty, rest);
            struct_type(def.name.clone(), fields)
        }
        _ => ty.clone(),
    }
}

/// A push counts, or stores at its iteration's next offset.
fn parallel_push<'c>(
    code: &'c Composer,
    extractor: &Extractor<'c>,
    outside: &Outside,
    trip: Term<'c>,
    form: Form,
) -> Pusher<'c> {
    let arrays = outside.offsets.iter().map(|(variable, offsets)| {
        (*variable, (extractor.places[variable], code.global(offsets).at(trip)))
    });
    let arrays: FxHashMap<_, _> = arrays.collect();
    Box::new(move |variable, value, _| {
        let (array, offset) = arrays[&variable];
        let at = code.bind("at", offset);
        offset.set(at + 1);
        if form != Form::Count {
            code.when(at.less(array.length()), || array.at(at).set(value));
        }
    })
}
