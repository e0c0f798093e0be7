//! The start and the end of a unit: its name, its parameters and its signature.

use std::rc::Rc;
use std::sync::Arc;

use typeshade_ir::{self as ir, Contents, Extent, Name, Passing, StmtKind, Type};

use super::composites::is_object;
use super::lowered::{Callee, Lowered, Overrun, Summary};
use super::lowering::{Binding, Lowering};
use super::query::summary;
use super::unit::{ArrayLoop, Environment};
use crate::infer::Context;
use crate::output_names::{mangle, shortened};
use crate::resolve::{joined, qualified_name};
use crate::syntax::{Decl, DeclKind};
use crate::typed::{
    Def, FunctionKind, Instance, Mode, Owner, ResultChoice, VariableId, VariableKind,
};

/// What the output calls a function, and what the author does.
struct Names {
    output: Name,
    source: Name,
}

impl<'db> Lowering<'db, '_> {
    /// Names the function after its type arguments and callbacks (Rule 8.9).
    fn name<'a>(
        &mut self,
        names: Names,
        type_args: impl Iterator<Item = &'a Type>,
        environment: &Environment<'db>,
    ) {
        let callbacks = environment.callbacks.iter().filter_map(|callback| {
            match summary(self.db, callback.unit) {
                Summary::Ready(callee) => Some(callee.signature.name.to_string()),
                _ => None,
            }
        });
        let mut parts = type_args.map(mangle).chain(callbacks).peekable();
        let name = match parts.peek() {
            Some(_) => {
                shortened(&parts.fold(names.output.to_string(), |name, part| name + "_" + &part))
            }
            None => names.output,
        };
        let signature = self.output.signature_mut();
        signature.name = name;
        signature.source_name = names.source;
    }

    pub fn name_loop(&mut self, code: &ArrayLoop, environment: &Environment<'db>) {
        let names = Names {
            output: joined(["array_", code.method.name()]),
            source: typeshade_ir::Signature::ARRAY_METHOD.into(),
        };
        self.name(names, [].into_iter(), environment);
    }

    fn member_names(&self, decl: Decl<'db>, owner: Owner<'db>, receiver: Option<&Type>) -> Names {
        let db = self.db;
        let class = owner.class.decl(db);
        let name = decl.name(db);
        let prefix = match receiver {
            Some(Type::Struct(def)) => def.name.clone(),
            _ => qualified_name(db, class, '_'),
        };
        let is_overridden = || {
            let lineage = Context::new(db).lineage(class);
            lineage.is_ok_and(|lineage| {
                lineage
                    .find(name, decl.header(db).is_static, 0)
                    .any(|nearer| nearer.level < owner.level)
            })
        };
        let base = decl.parent(db).filter(|_| owner.level > 0 && is_overridden());
        let base = base.map(|base| format!("super_{}_", base.name(db))).unwrap_or_default();
        let half = match decl.kind(db) {
            DeclKind::Getter => "get_",
            DeclKind::Setter => "set_",
            _ => "",
        };
        Names {
            output: joined([&prefix, "_", &base, half, name.trim_start_matches('#')]),
            source: qualified_name(db, decl, '.'),
        }
    }

    fn instance_names(&self, instance: Instance<'db>) -> Names {
        let db = self.db;
        let receiver = self.tree[self.source].receiver.map(|receiver| &self.tree[receiver].ty);
        match (instance.def(db), instance.owner(db), receiver) {
            (Def::Function(decl), Some(owner), _) => self.member_names(decl, owner, receiver),
            (Def::Function(decl), None, _) => Names {
                output: qualified_name(db, decl, '_'),
                source: qualified_name(db, decl, '.'),
            },
            (def, Some(owner), Some(Type::Struct(class))) => {
                let lineage = (def == Def::Initialise)
                    .then(|| Context::new(db).lineage(owner.class.decl(db)).ok())
                    .flatten();
                let base = lineage.map(|lineage| {
                    format!("super_{}_", lineage.levels[usize::from(owner.level)].decl.name(db))
                });
                Names {
                    output: joined([&class.name, "_", &base.unwrap_or_default(), "new"]),
                    source: joined(["new ", &class.source_name]),
                }
            }
            _ => Names { output: Name::default(), source: Name::default() },
        }
    }

    fn name_typed_function(&mut self, instance: Instance<'db>, environment: &Environment<'db>) {
        match &self.tree[self.source].kind {
            FunctionKind::Local { name, type_args } => {
                self.prefix = environment.prefix.clone();
                let output = shortened(&joined([&environment.prefix, "_", name]));
                self.name(Names { output, source: name.clone() }, type_args.iter(), environment);
            }
            FunctionKind::Inline { role, type_args } => {
                self.prefix = shortened(&joined([&environment.prefix, "_", role]));
                self.name(
                    Names { output: self.prefix.clone(), source: "callback".into() },
                    type_args.iter(),
                    environment,
                );
            }
            _ => {
                let specialisation = instance.specialisation(self.db).as_deref();
                let mut names = self.instance_names(instance);
                let numbers =
                    specialisation.iter().flat_map(|own| &own.numbers).map(|(_, kind)| kind.lane());
                let result = specialisation.and_then(|own| {
                    if let ResultChoice::As(lane) = own.number_result { Some(lane) } else { None }
                });
                for lane in numbers.chain(result) {
                    names.output = shortened(&joined([&names.output, "_", lane.name()]));
                }
                self.name(
                    names,
                    specialisation.iter().flat_map(|own| &own.type_args).map(|(_, ty)| ty),
                    environment,
                );
                self.prefix = self.output.signature.name.clone();
            }
        }
    }

    fn add_parameter(&mut self, variable: VariableId, is_reference: bool) -> ir::LocalId {
        let source = &self.tree[variable];
        if let (Some(passed), Some(own)) = (source.passed_as, source.ty.scalar()) {
            let param =
                self.output.add_param(source.name.clone(), Type::Scalar(passed), Passing::Value);
            let argument = self.output.local(param, source.origin);
            let converted = self.output.convert(argument, own);
            let local = self.declare(variable);
            self.push(StmtKind::Let(local, Some(converted)), source.origin);
            return local;
        }
        let local = self.output.add_param(source.name.clone(), source.ty.clone(), Passing::Value);
        let state = self.state_mut(local);
        state.may_change = source.access.may_change();
        state.is_reference = is_reference;
        self.bind(variable, Binding::Local(local));
        local
    }

    /// Lowers a function of the tree, whose slots are bound.
    pub fn typed_function(&mut self, instance: Instance<'db>, environment: &Environment<'db>) {
        let function = &self.tree[self.source];
        let at = function.origin;
        self.name_typed_function(instance, environment);
        let room = function.params.len() + usize::from(function.receiver.is_some());
        self.output.params.reserve_exact(room);
        self.output.signature_mut().params.reserve_exact(room);
        let makes_object = matches!(function.kind, FunctionKind::Constructor(construction) if construction.makes_object);
        match (function.receiver, self.this) {
            (Some(receiver), Some(place)) => self.bind(receiver, Binding::Place(place)),
            (Some(receiver), None) if !makes_object => {
                let local = self.add_parameter(receiver, true);
                self.adopt_receiver(local);
            }
            _ => {}
        }
        let mut callbacks = environment.callbacks.iter();
        for &param in &function.params {
            if let VariableKind::Parameter(mode) = self.tree[param].kind {
                let local = self.add_parameter(param, mode != Mode::Copy);
                self.notes
                    .outputs
                    .extend((mode == Mode::Out && self.tree[param].ty.is_value()).then_some(local));
            } else if let Some(callback) = callbacks.next() {
                self.bind(param, Binding::Callback(Rc::new(self.receive(callback))));
            }
        }
        self.block.reserve_exact(self.tree[function.body].len() + 2 * usize::from(makes_object));
        if let Some(receiver) = function.receiver.filter(|_| makes_object) {
            let object = self.declare(receiver);
            self.push(StmtKind::Let(object, None), at);
            self.adopt_receiver(object);
        }
        self.statements(&self.tree[function.body], |_| ());
        self.end_body();
    }

    fn adopt_receiver(&mut self, local: ir::LocalId) {
        self.notes.receivers.push(local);
        self.this = Some(self.output.local(local, self.output.origin));
    }

    /// Ends a body whose end can be reached. With a result, that is past a `discard` or a `switch`
    /// over a whole enum, and any value will do.
    fn end_body(&mut self) {
        let function = &self.tree[self.source];
        let at = function.origin;
        if matches!(function.kind, FunctionKind::Constructor(_))
            && self.tree.completes(function.body)
        {
            let exit = self.exit(None, at);
            self.push(exit, at);
        } else if function.result.is_value()
            && crate::limits::fits(&function.result)
            && self.tree.completes(function.body)
        {
            let zero =
                self.output.constant(&ir::Value::zero(&function.result), &function.result, at);
            self.push(StmtKind::Return(Some(zero)), at);
        }
        self.block.pop_if(|last| last.kind == StmtKind::Return(None));
    }

    /// Works out how each parameter is passed, now that all writes are known.
    fn complete_signature(&mut self, result: Type) {
        self.output.body = std::mem::take(&mut self.block);
        super::narrow::compute_with_wide_lanes(&mut self.output);
        let is_handle = |ty: &Type| ty.contents().contains(Contents::HANDLE);
        let mut passings = smallvec::SmallVec::<[Passing; 8]>::new();
        for position in 0..self.output.params.len() {
            let param = self.output.params[position];
            let is_reference = self.state(param).is_reference;
            let local = &mut self.output[param];
            local.mutable &= !is_handle(&local.ty);
            passings.push(match local {
                _ if !is_reference || is_handle(&local.ty) => Passing::Value,
                ir::Local { mutable: true, .. } => Passing::Write,
                _ if local.ty.is_value() => Passing::Value,
                _ => Passing::Read,
            });
        }
        let effects = ir::Effects::of_block(&self.output, &self.output.body);
        let signature = self.output.signature_mut();
        signature
            .params
            .iter_mut()
            .zip(passings)
            .for_each(|(param, passing)| param.passing = passing);
        signature.effects = effects;
        signature.result = result;
    }

    /// Whether the function, or anything that it calls, handles what TypeScript would share.
    fn may_share(&self) -> bool {
        let output = &self.output;
        !self.notes.sharing_callees.is_empty()
            || is_object(&output.signature.result)
            || output.locals.values().any(|local| is_object(&local.ty))
            || !output.signature.effects.writes.is_empty()
                && output.exprs.values().any(|expr| is_object(&expr.ty))
    }

    pub fn summary(&self) -> Summary {
        if self.budget.is_endless {
            return Summary::Endless;
        }
        Summary::Ready(Callee {
            signature: self.output.signature.clone(),
            // A `return this` may be among the statements with an error.
            is_chainable: self.returns_this == Some(true)
                || !self.is_whole
                    && self.this.is_some_and(|this| *self.ty(this) == self.output.signature.result),
            may_share: self.may_share(),
            budget: self.budget,
        })
    }

    pub fn finish(mut self, result: Type) -> Lowered<'db> {
        let extents = self.output.entry().map(|entry| entry.workgroup_size.clone());
        for extent in extents.into_iter().flatten() {
            if let Extent::Override(global) = extent {
                self.globals.push(global);
            }
        }
        self.complete_signature(result);
        if self.budget.runs_out() {
            self.overrun = Some(Overrun::TooMany(self.output.origin));
        }
        let summary = self.summary();
        let notes = &self.notes;
        let has_flow = self.may_share()
            || notes.copies_lanes
            || !(notes.unassigned.is_empty() && notes.outputs.is_empty())
            || !(notes.written_by_calls.is_empty() && notes.reference_calls.is_empty());
        Lowered {
            summary,
            differentiation: None,
            function: Some(Arc::new(self.output)),
            is_sound: self.is_whole && !self.budget.is_endless,
            text: None,
            reporting: None,
            calls: self.calls,
            uncalled: self.uncalled,
            globals: self.globals,
            overrun: self.overrun,
            notes: has_flow.then(|| Box::new(self.notes)),
        }
    }
}
