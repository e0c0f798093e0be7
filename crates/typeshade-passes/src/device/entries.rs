//! The compute entries that run a plain function or the iterations of a loop.

use std::sync::Arc;

use typeshade_ir::*;

use super::faults::{self, Faults};
use super::interleave;
use super::request::{Form, Purpose, RemoteField, Request, Split};
use super::shape::privatisable;
use super::slabs::Tile;
use crate::compose::{Composer, Term, past, struct_type};
use crate::console_buffer;
use crate::doubles::Doubles;
use crate::kernel::{atomic_builtin, suits_uniform};

/// What was added to a module.
pub(super) struct Generated {
    pub entry: FuncId,
    pub fold: Option<FuncId>,
    pub fold_tile: u32,
    pub purposes: Vec<(GlobalId, Purpose)>,
}

pub(super) struct Generator<'a> {
    pub module: &'a mut Module,
    /// The function to run.
    pub callee: Arc<Signature>,
    /// The name of the entry.
    pub name: String,
    pub faults: &'a Faults,
    pub doubles: Doubles,
    logs: bool,
    purposes: Vec<(GlobalId, Purpose)>,
}

pub(super) fn generate(module: &mut Module, request: &Request, faults: &Faults) -> Generated {
    let callee = module.function(request.function).signature.clone();
    let logs = request.record_console && callee.effects.flags.contains(Effect::LOGS);
    let name = match request.form {
        Form::Call => format!("{}_call", callee.name),
        _ => callee
            .name
            .strip_suffix("_iteration")
            .map_or_else(|| format!("{}s", callee.name), str::to_owned),
    };
    let mut generator = Generator {
        module,
        callee,
        name,
        faults,
        doubles: request.doubles,
        logs,
        purposes: Vec::new(),
    };
    if faults.checks_indices() || faults.guards_loops() {
        generator.declare(faults::BUFFER.clone(), Purpose::Faults);
    }
    if logs {
        generator.module.declare(console_buffer::INVOCATION.clone(), None, false);
    }
    let (entry, fold) = match &request.form {
        Form::Entry => (generator.entry_as_written(), None),
        Form::Call => (generator.call(), None),
        &Form::Rows { lanes, unrolled, is_adjacent, rounds, ref private } => {
            (generator.rows(Split { lanes, unrolled, rounds }, is_adjacent, private), None)
        }
        Form::Shared(team, combines) if combines.is_empty() => {
            let launch = generator.launch(Vec::new());
            (generator.teams(*team, &launch, None), None)
        }
        Form::Shared(team, combines) => {
            let tree = generator.tree(combines);
            let entry = generator.teams(*team, &tree.launch, Some(&tree));
            (entry, Some(generator.later_levels(&tree, tree.widest(), 8)))
        }
        &Form::Grid { lanes, unrolled, is_adjacent } => {
            (generator.grid(lanes, unrolled, is_adjacent), None)
        }
        &Form::Scan(combine) => {
            let [count, run] = generator.scan(combine);
            (count, Some((run, request.form.tile()[0])))
        }
        &Form::Tree { lanes, unrolled, rounds, ref combines } => {
            let tree = generator.tree(combines);
            let entry = generator.first_level(&tree, Split { lanes, unrolled, rounds });
            (entry, Some(generator.later_levels(&tree, lanes, unrolled.max(8))))
        }
    };
    let mut add = |function: Function| {
        let id = function.id();
        generator.module.insert(function);
        id
    };
    let entry = add(entry);
    let fold_tile = fold.as_ref().map_or(1, |(_, tile)| *tile);
    let fold = fold.map(|(fold, _)| add(fold));
    *generator.module = generator.module.restricted_to([entry].into_iter().chain(fold));
    generator.read_remotely(&request.remote);
    Generated { entry, fold, fold_tile, purposes: generator.purposes }
}

/// The number of a workgroup, in a dispatch that spills from x into y.
pub(super) fn workgroup_number(code: &Composer) -> Term<'_> {
    let id = code.input("group_id", BuiltinValue::WorkgroupId);
    let groups = code.input("groups", BuiltinValue::NumWorkgroups);
    code.bind("group", id.part(0) + id.part(1) * groups.part(0))
}

impl Generator<'_> {
    pub fn declare(&mut self, global: Arc<Global>, purpose: Purpose) -> Arc<Global> {
        self.purposes.push((global.id, purpose));
        self.module.declare(
            global.clone(),
            Some(self.module.next_slot()),
            global.kind == GlobalKind::Storage,
        );
        global
    }

    /// Makes each mention of some arguments read the buffer that has its value.
    fn read_remotely(&mut self, remote: &[RemoteField]) {
        let own = self.purposes.iter().find(|(_, it)| *it == Purpose::Arguments).map(|(id, _)| *id);
        for (number, &RemoteField { arguments, field, offset }) in remote.iter().enumerate() {
            let Some(arguments) = arguments.or(own).and_then(|id| self.module.globals.get(&id))
            else {
                continue;
            };
            let arguments = arguments.global.clone();
            let before = (offset > 0)
                .then(|| Field { size: Some(offset), ..Field::new("before", Type::U32) });
            let position = u32::from(before.is_some());
            let fields = before
                .into_iter()
                .chain(arguments.ty.part(field).map(|ty| Field::new("value", ty)));
            let ty = struct_type(format!("_Remote{number}"), fields.collect());
            let buffer = Global::generated(format!("_remote{number}"), ty, GlobalKind::Storage);
            self.declare(buffer.clone(), Purpose::Remote(number));
            let reads = |it: &&mut Arc<Function>| it.signature.effects.uses.contains(arguments.id);
            for function in self.module.functions.values_mut().filter(reads).map(Arc::make_mut) {
                let mut mentions = Vec::new();
                function.walk_exprs(&function.body, &mut |id, expr| {
                    mentions.extend(matches!(expr.kind, ExprKind::Field(base, at)
                        if at == field && function[base].kind == ExprKind::Global(arguments.clone())).then_some(id));
                });
                for id in mentions {
                    function[id].kind =
                        ExprKind::Field(function.global(&buffer, function[id].origin), position);
                }
                function.refresh_effects();
            }
            crate::relink::relink(self.module);
        }
    }

    pub fn workgroup_array(&mut self, name: String, element: Type, length: u32) -> Arc<Global> {
        let global = Global::generated(
            name,
            Type::array(element, Some(length)),
            GlobalKind::Workgroup { length: None },
        );
        self.module.declare(global.clone(), None, false);
        global
    }

    /// Declares the uniform that [`super::launch`] fills.
    pub fn launch(&mut self, identities: Vec<Field>) -> Arc<Global> {
        let three = || Type::Vector(3, Scalar::U32);
        let fields =
            [("extent", three()), ("input", Type::U32), ("base", three()), ("output", Type::U32)];
        let fields = fields.into_iter().map(|(name, ty)| Field::new(name, ty)).chain(identities);
        let ty = struct_type("_Launch", fields.collect());
        self.declare(Global::generated("_launch", ty, GlobalKind::Uniform), Purpose::Launch)
    }

    /// Notes which iteration is about to run, for its faults and events.
    pub fn announce<'c>(&self, code: &'c Composer, number: Term<'c>) {
        if self.faults.checks_indices() {
            code.global(&faults::ITERATION).set(number);
        }
        if self.logs {
            let id = &console_buffer::INVOCATION;
            code.global(id)
                .set(code.construct(id.ty.clone(), [number, code.uint(0), code.uint(0)]));
        }
    }

    pub fn start_entry(&self, name: &str, size: [u32; 3]) -> Composer {
        let code = Composer::new(name, Type::Void);
        code.make_compute_entry(size);
        code
    }

    fn entry_as_written(&mut self) -> Function {
        let written = self.module.function(self.callee.id).clone();
        let reports = self.faults.checks_indices() || self.faults.guards_loops();
        let Some(entry) = written.entry().filter(|_| reports) else { return (*written).clone() };
        // Its body becomes a function, so that every way out of it leads to the report.
        let mut body = Function { role: Role::Plain, ..(*written).clone() };
        let signature = body.signature_mut();
        signature.id = FuncId::generated(("body", signature.id));
        signature.name = format!("{}_body", signature.name).into();
        let (code, _) = Composer::reopen(&written);
        if self.faults.checks_indices() {
            self.faults.name_invocation(&code, entry);
        }
        let call =
            code.call(&body.signature, written.params.iter().map(|param| code.local(*param)));
        let result = (call.ty() != Type::Void).then(|| code.bind("result", call));
        if result.is_none() {
            call.run();
        }
        self.faults.report(&code);
        code.leave(result);
        self.module.insert(body);
        code.finish()
    }

    fn call(&mut self) -> Function {
        let callee = self.callee.clone();
        let field = |(at, param): (usize, &Param)| Field::new(format!("a{at}"), param.ty.clone());
        let ty = struct_type("_Arguments", callee.params.iter().enumerate().map(field).collect());
        let kind = if suits_uniform(&ty) { GlobalKind::Uniform } else { GlobalKind::Storage };
        let arguments = self.declare(Global::generated("_arguments", ty, kind), Purpose::Arguments);
        let code = self.start_entry(&self.name, [1; 3]);
        self.announce(&code, code.uint(0));
        let args = (0..callee.params.len() as u32).map(|at| code.global(&arguments).part(at));
        let call = code.call(&callee, args);
        if callee.result == Type::Void {
            call.run();
        } else {
            let result = Global::generated("_result", callee.result.clone(), GlobalKind::Storage);
            code.global(&self.declare(result, Purpose::Result)).set(call);
        }
        self.faults.report(&code);
        code.finish()
    }

    fn rows(
        &mut self,
        Split { lanes, unrolled, rounds }: Split,
        is_adjacent: bool,
        private: &[(GlobalId, u32)],
    ) -> Function {
        let launch = self.launch(Vec::new());
        let private = self.privatise(private);
        let iteration = self.module.function(self.callee.id).clone();
        let code = self.start_entry(&self.name, [lanes, 1, 1]);
        let lane = code.input("lane", BuiltinValue::LocalInvocationIndex);
        let count = code.bind("count", code.global(&launch).part(0).part(0));
        let tile = lanes * unrolled;
        let start = code.bind("start", workgroup_number(&code) * (tile * rounds));
        for Private { own, length, combine, .. } in &private {
            code.repeat("at", (lane, *length, lanes), |at| {
                let element = code.global(own).at(at);
                element.atomic(Builtin::AtomicStore, [neutral(&code, *combine, element)]).run();
            });
        }
        private.first().inspect(|_| code.barrier());

        let run_all = |numbers: &[_]| {
            self.run_all(
                &code,
                &iteration,
                numbers.iter().map(|at| (*at, vec![*at])).collect(),
                None,
            );
        };
        let run = |number| run_all(&[number]);
        let run_tile = |first| {
            let mine = code.bind("first", first + lane);
            let end = first + tile;
            if unrolled == 1 {
                return code.when(mine.less(count), || run(mine));
            }
            // Without a test between them, the loads of several iterations can be in flight at once.
            let (own, apart) =
                if is_adjacent { (first + lane * unrolled, 1) } else { (mine, lanes) };
            let whole = || run_all(&Vec::from_iter((0..unrolled).map(|at| past(own, at * apart))));
            code.either(count.at_least(end), whole, || {
                code.repeat("last", (mine, count, lanes), run)
            });
        };
        match rounds {
            1 => run_tile(start),
            _ => code.repeat("round", (0, rounds, 1), |round| {
                run_tile(code.bind("tile", start + round * tile))
            }),
        }

        private.first().inspect(|_| code.barrier());
        for Private { shared, own, combine, .. } in &private {
            let length = shared
                .ty
                .part_count()
                .map_or_else(|| code.global(shared).length(), |it| code.uint(it));
            code.repeat("at", (lane, length, lanes), |at| {
                let element = code.global(own).at(at);
                let share = code.bind("share", element.atomic(Builtin::AtomicLoad, []));
                code.when(
                    share.binary(BinaryOp::NotEqual, neutral(&code, *combine, element)),
                    || {
                        let builtin = atomic_builtin(*combine).unwrap_or(Builtin::AtomicAdd);
                        code.global(shared).at(at).atomic(builtin, [share]).run();
                    },
                );
            });
        }
        self.faults.report(&code);
        code.finish()
    }

    /// Makes the iteration scatter into workgroup memory, where atomics are far cheaper.
    fn privatise(&mut self, arrays: &[(GlobalId, u32)]) -> Vec<Private> {
        let mut iteration = (**self.module.function(self.callee.id)).clone();
        let mut private = Vec::new();
        for (id, combine) in privatisable(&iteration) {
            let Some(&(_, length)) = arrays.iter().find(|(array, _)| *array == id) else {
                continue;
            };
            let shared = self.module.globals[&id].global.clone();
            let element = shared.ty.part(0).unwrap_or(Type::Void);
            let own = self.workgroup_array(
                format!("{}_own{}", shared.name, private.len()),
                element,
                length,
            );
            let mut mentions = Vec::new();
            iteration.walk_exprs(&iteration.body, &mut |_, expr| match expr.kind {
                ExprKind::Index(base, _)
                    if iteration[base].kind == ExprKind::Global(shared.clone()) =>
                {
                    mentions.push(base)
                }
                _ => {}
            });
            for mention in mentions {
                iteration[mention].kind = ExprKind::Global(own.clone());
                iteration[mention].ty = own.ty.clone();
            }
            private.push(Private { shared, own, length, combine });
        }
        iteration.refresh_effects();
        self.callee = iteration.signature.clone();
        self.module.insert(iteration);
        private
    }

    fn grid(&mut self, lanes: [u32; 2], unrolled: [u32; 2], is_adjacent: bool) -> Function {
        let launch = self.launch(Vec::new());
        let cell = self.module.function(self.callee.id).clone();
        let code = self.start_entry(&self.name, [lanes[0], lanes[1], 1]);
        let [extent, base] = [0, 2].map(|field| code.global(&launch).part(field));
        let [width, height] = [0, 1].map(|axis| code.bind("extent", extent.part(axis)));
        let group = code.input("group_id", BuiltinValue::WorkgroupId);
        let lane = code.input("lane", BuiltinValue::LocalInvocationId);
        let size = [lanes[0] * unrolled[0], lanes[1] * unrolled[1], 1];
        let corner = [0, 1, 2].map(|axis| {
            code.bind("corner", base.part(axis) + group.part(axis) * size[axis as usize])
        });
        let tile = Tile { lanes, unrolled, corner, lane: [0, 1].map(|axis| lane.part(axis)) };
        let [left, top] = [0, 1]
            .map(|axis| code.bind("first", tile.position(axis, tile.lane[axis], code.uint(0))));
        let z = corner[2];
        let at = |y, x| ((z * height + y) * width + x, [z, y, x][3 - cell.params.len()..].to_vec());

        let mut slabs = Vec::new();
        let whole = || {
            let (own, apart) = if is_adjacent {
                (corner[0] + tile.lane[0] * unrolled[0], 1)
            } else {
                (left, lanes[0])
            };
            let row = |row| {
                (0..unrolled[0]).map(move |column| at(past(top, row), past(own, column * apart)))
            };
            slabs = self.run_all(
                &code,
                &cell,
                (0..unrolled[1]).flat_map(row).collect(),
                (!is_adjacent).then_some(tile),
            );
        };
        let partial = || {
            let ends = [(corner[0] + size[0], width), (top + unrolled[1], height)];
            let [right, bottom] = ends.map(|(end, extent)| end.apply(Builtin::Min, [extent]));
            code.repeat("y", (top, bottom, 1), |y| {
                code.repeat("x", (left, right, lanes[0]), |x| {
                    _ = self.run_all(&code, &cell, vec![at(y, x)], None)
                });
            });
        };
        match unrolled {
            [1, 1] => code.when(left.less(width) & top.less(height), whole),
            // All invocations of a workgroup agree on this, as barriers need.
            _ => code.either(
                width.at_least(corner[0] + size[0]) & height.at_least(corner[1] + size[1]),
                whole,
                partial,
            ),
        }
        slabs.into_iter().for_each(|slab| self.module.declare(slab, None, false));
        self.faults.report(&code);
        code.finish()
    }

    /// Runs iterations, each given by its number and its arguments, in rising order if that shows.
    /// It gives back the workgroup variables that the cells of a tile have come to need.
    fn run_all<'c>(
        &self,
        code: &'c Composer,
        function: &'c Function,
        iterations: Vec<(Term<'c>, Vec<Term<'c>>)>,
        tile: Option<Tile<'c>>,
    ) -> Vec<Arc<Global>> {
        let ordered = self.logs || self.faults.checks_indices();
        if iterations.len() > 1 && !ordered && interleave::is_possible(function) {
            let calls = iterations.into_iter().map(|(_, args)| args).collect();
            return interleave::interleave(code, function, calls, tile);
        }
        for (number, args) in iterations {
            self.announce(code, number);
            code.call(&function.signature, args).run();
        }
        Vec::new()
    }
}

/// A workgroup's own copy of a scattered array.
struct Private {
    shared: Arc<Global>,
    own: Arc<Global>,
    length: u32,
    combine: Combine,
}

/// The integer that combining leaves an atomic unchanged by.
fn neutral<'c>(code: &'c Composer, combine: Combine, atomic: Term<'c>) -> Term<'c> {
    let signed = atomic.ty() == Type::Atomic(Scalar::I32);
    code.literal(combine.neutral(if signed { Scalar::I32 } else { Scalar::U32 }))
}
