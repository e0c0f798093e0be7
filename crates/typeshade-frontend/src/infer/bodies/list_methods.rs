//! The array methods that are written out as loops over a list: those that copy, reorder or find (Rule 8.24).

use typeshade_diagnostics::Origin;
use typeshade_ir::{BinaryOp, Builtin, Scalar, Type};

use super::inference::Inference;
use super::lists::Piece;
use super::narrow::read_type;
use super::target::{Instantiated, Offer};
use crate::faults::{CallFault, Checked, Reported};
use crate::infer::unknowns::Role;
use crate::limits::STACK_CAPACITY;
use crate::syntax::{self, Prefix};
use crate::typed::{
    Block, ExprId, ExprKind, Lane, Number, NumberKind, Root, StmtKind, Traits, VariableId,
    VariableKind,
};

#[derive(Clone, Copy, PartialEq)]
pub enum ListMethod {
    At,
    Concat,
    Filter,
    Find,
    FindLast,
    Pop,
    Push,
    Reverse,
    Set,
    Shift,
    Slice,
    Sort,
    Splice,
    ToReversed,
    ToSorted,
}

impl ListMethod {
    pub const NAMED: [(&str, ListMethod); 15] = [
        ("at", ListMethod::At),
        ("concat", ListMethod::Concat),
        ("filter", ListMethod::Filter),
        ("find", ListMethod::Find),
        ("findLast", ListMethod::FindLast),
        ("pop", ListMethod::Pop),
        ("push", ListMethod::Push),
        ("reverse", ListMethod::Reverse),
        ("set", ListMethod::Set),
        ("shift", ListMethod::Shift),
        ("slice", ListMethod::Slice),
        ("sort", ListMethod::Sort),
        ("splice", ListMethod::Splice),
        ("toReversed", ListMethod::ToReversed),
        ("toSorted", ListMethod::ToSorted),
    ];
}

/// The most elements that a list can have, unless only the run knows.
pub fn capacity(ty: &Type) -> Option<u32> {
    ty.stack_items().unwrap_or(ty).part_count()
}

impl Inference<'_> {
    /// Only the top of a kernel function makes arrays of any length. A binding is too large for a stack.
    fn capacity_of_copy(&self, list: ExprId) -> Option<u32> {
        let is_stack =
            !self.function.at_kernel_top && !matches!(self.tree.root(list), Root::Global(_));
        capacity(self.ty(list)).or(is_stack.then_some(STACK_CAPACITY))
    }

    pub fn list_method(
        &mut self,
        (name, method): (&'static str, ListMethod),
        list: ExprId,
        call: &syntax::Call,
        at: Origin,
    ) -> Checked<ExprId> {
        use ListMethod::*;
        let args = &call.args[..];
        match (method, args) {
            (Push, [_, ..]) => self.push_call(list, args, at),
            (Pop | Shift, []) => self.take_call(list, method == Shift, at),
            (At, &[index]) => self.element_or_absent(list, index, true, at),
            (Slice, [] | [_] | [_, _]) => self.slice(list, args, at),
            (Splice, &[start, count]) => self.remove_call(list, [start, count], at),
            (Set, &[source, ref offset @ ..]) if offset.len() < 2 => self.sequence(at, |this| {
                this.set(list, source, offset.first().copied(), at).map(|()| None)
            }),
            (Concat, _) => self.concat(list, args, at),
            (Filter | Find | FindLast, &[test]) => self.select_by(method, list, test, at),
            (Reverse | ToReversed, []) | (Sort | ToSorted, [] | [_]) => {
                self.reorder_call(method, list, call, at)
            }
            _ => self.fail(at, CallFault::MethodArity { name }),
        }
    }

    pub fn element_type(&self, list: ExprId) -> Checked<(Type, Lane)> {
        Ok((self.ty(list).element().ok_or(Reported)?.clone(), self.tree[list].lane))
    }

    /// `list.at(index)`, or `list[index]` where `undefined` is expected.
    pub fn element_or_absent(
        &mut self,
        list: ExprId,
        index: syntax::ExprId,
        counts_from_end: bool,
        at: Origin,
    ) -> Checked<ExprId> {
        self.stop_waiting_for_type(list);
        let index = self.expr(index, None)?;
        if let (Some(position), Some(length)) =
            (self.unplaced(index).and_then(Number::whole), self.fixed_length(list))
            && let Ok(position @ 0..) = u32::try_from(if position < 0 && counts_from_end {
                position + i64::from(length)
            } else {
                position
            })
            && position < length
        {
            return Ok(self.part(list, position, at));
        }
        self.sequence(at, |this| {
            let list = this.hold(list, VariableKind::Alias);
            let index = this.integer(index)?;
            let mut index = this.convert(index, Scalar::I32);
            // A constant would be refused as an index, although it is tested first.
            if this.tree.is_constant(index) {
                let variable = this.scratch("_index", index);
                index = this.read(variable, at);
            }
            if counts_from_end {
                let shared = this.share(index);
                let is_negative = this.compare_with_zero(BinaryOp::Less, shared, at)?;
                let [counted, kept, length] =
                    [this.again(index), this.again(index), this.length_as(list, Scalar::I32, at)];
                let from_end = this.operate(BinaryOp::Add, counted, length, at)?;
                index = this.choose(is_negative, [from_end, kept], None, at)?;
            }
            let position = this.convert(index, Scalar::U32);
            let position = this.hold(position, VariableKind::Held);
            let [asked, length] = [this.read(position, at), this.length_as(list, Scalar::U32, at)];
            let exists = this.operate(BinaryOp::Less, asked, length, at)?;
            let arms = [this.element_at(list, position, at), this.absent(at)];
            this.choose(exists, arms, None, at).map(Some)
        })
    }

    fn length_as(&mut self, list: VariableId, lane: Scalar, at: Origin) -> ExprId {
        let array = self.read(list, at);
        let length = self.length(array, at);
        match self.unplaced(length) {
            Some(_) => self.place_number(length, lane).unwrap_or(length),
            None => self.convert(length, lane),
        }
    }

    /// A new list of so many elements, each of which `value` gives from its position. With a
    /// capacity it is a sized array if the count is a constant, and else a stack.
    pub fn generated(
        &mut self,
        count: ExprId,
        capacity: Option<u32>,
        element: (Type, Lane),
        at: Origin,
        value: impl FnOnce(&mut Self, VariableId) -> Checked<ExprId>,
    ) -> Checked<ExprId> {
        if element.0 == Type::Void {
            return self.fail(at, CallFault::CallbackReturnsNothing);
        }
        let length = self
            .tree
            .integer(count)
            .filter(|length| *length > 0 && capacity.is_some() && self.tree.is_constant(count));
        let list = match (length, capacity) {
            (Some(length), _) => {
                let ty = self.cx.array_type(element.0, Some(length as u32), at)?;
                let zeros = self.construct_open(ty, element.1, &[], at);
                self.scratch("_list", zeros)
            }
            (None, Some(_)) => {
                let stack = self.empty_list(element, capacity, at)?;
                self.grow_to(stack, count, at).map(|()| stack)?
            }
            (None, None) => {
                self.zero_of(element, at).and_then(|zero| self.made_array(zero, Some(count), at))?
            }
        };
        self.for_each(list, at, |this, counter| {
            let value = value(this, counter)?;
            let target = this.element_at(list, counter, at);
            this.store(target, value, at)
        })?;
        Ok(self.read(list, at))
    }

    /// A list as long as another, whose elements `value` gives from that one's and their positions.
    pub fn mapped(
        &mut self,
        source: ExprId,
        element: (Type, Lane),
        at: Origin,
        value: impl FnOnce(&mut Self, ExprId, ExprId) -> Checked<ExprId>,
    ) -> Checked<ExprId> {
        let capacity = self.capacity_of_copy(source);
        self.staged(source, at, |this| {
            let source = this.hold(source, VariableKind::Alias);
            let count = match this.tree[source].ty {
                Type::Array(ref array) if let Some(length) = array.length => {
                    this.integer_literal(length.into(), Scalar::U32, at)?
                }
                _ => this.length_as(source, Scalar::U32, at),
            };
            this.generated(count, capacity, element, at, |this, counter| {
                let [element, position] =
                    [this.element_at(source, counter, at), this.read(counter, at)];
                value(this, element, position)
            })
        })
    }

    /// Calls a callback with as much of an element and its position as it takes.
    pub fn call_callback(
        &mut self,
        copy: &Instantiated,
        element: ExprId,
        position: ExprId,
        at: Origin,
    ) -> Checked<ExprId> {
        let args = [element, self.convert(position, Scalar::I32)];
        let operands = self.tree.add_operands(&args[..copy.params.len().min(args.len())]);
        let ty = self.shown(&copy.result, copy.lane);
        Ok(self.add_open(
            ExprKind::Call { callee: copy.callable, has_receiver: false, operands },
            ty,
            copy.lane,
            at,
        ))
    }

    /// What a callback is offered of a list: an element and its position.
    pub fn element_offer(&mut self, list: ExprId) -> Checked<Vec<(Type, Lane)>> {
        let (element, lane) = self.element_type(list)?;
        let read = read_type(element.clone());
        let lane = if read == element { lane } else { self.lane_of_kind(NumberKind::Whole) };
        Ok(vec![(read, lane), (Type::I32, self.lane_of_kind(NumberKind::Index))])
    }

    pub fn slice(&mut self, list: ExprId, args: &[syntax::ExprId], at: Origin) -> Checked<ExprId> {
        let bounds = args.iter().map(|arg| self.expr(*arg, None)).collect::<Checked<Vec<_>>>()?;
        let element = self.element_type(list)?;
        let capacity = self.capacity_of_copy(list);
        self.staged(list, at, |this| {
            let known = this.fixed_length(list).map(i64::from);
            let source = this.hold(list, VariableKind::Alias);
            let mut bound = |written: Option<&ExprId>, otherwise: bool| {
                let length = this.length_as(source, Scalar::I32, at);
                let value = match (
                    written.map(|bound| (*bound, this.unplaced(*bound).and_then(Number::whole))),
                    known,
                ) {
                    (None, Some(length)) if otherwise => {
                        this.integer_literal(length, Scalar::I32, at)?
                    }
                    (None, _) if otherwise => length,
                    (None, _) => this.integer_literal(0, Scalar::I32, at)?,
                    (Some((_, Some(whole))), Some(length)) => this.integer_literal(
                        if whole < 0 { (length + whole).max(0) } else { whole.min(length) },
                        Scalar::I32,
                        at,
                    )?,
                    (Some((bound, _)), _) => {
                        let bound =
                            this.concrete(bound).map(|bound| this.convert(bound, Scalar::I32))?;
                        this.prelude_call("slice_bound", &[bound, length], at)?
                    }
                };
                Ok(this.hold(value, VariableKind::Held))
            };
            let start = bound(bounds.first(), false)?;
            let end = bound(bounds.get(1), true)?;
            let [from, to, zero] =
                [this.read(start, at), this.read(end, at), this.whole_number(0, at)];
            let span = this.operate(BinaryOp::Subtract, to, from, at)?;
            let count = this.builtin(Builtin::Max, &mut [span, zero], None, at)?;
            this.generated(count, capacity, element, at, |this, counter| {
                if bounds.is_empty() {
                    return Ok(this.element_at(source, counter, at));
                }
                let [array, from, offset] =
                    [source, start, counter].map(|variable| this.read(variable, at));
                let position = this.operate(BinaryOp::Add, from, offset, at)?;
                Ok(this.element(array, position, at))
            })
        })
    }

    fn concat(&mut self, list: ExprId, args: &[syntax::ExprId], at: Origin) -> Checked<ExprId> {
        let mut pieces = vec![Piece::Many(list)];
        for &arg in args {
            let value = self.expr(arg, None)?;
            pieces.push(if self.ty(value).element().is_some() {
                Piece::Many(value)
            } else {
                Piece::One(value)
            });
        }
        if !pieces
            .iter()
            .all(|piece| !matches!(piece, Piece::Many(list) if self.fixed_length(*list).is_none()))
        {
            return self.joined(&pieces, at);
        }
        let mut parts = Vec::new();
        for piece in pieces {
            match piece {
                Piece::One(value) => parts.push(value),
                Piece::Many(list) => parts.extend(self.elements_of(list)?),
            }
        }
        self.list_of(parts, at)
    }

    /// One list of some pieces, of which one at least has no fixed length.
    pub fn joined(&mut self, pieces: &[Piece], at: Origin) -> Checked<ExprId> {
        let lists = || {
            pieces
                .iter()
                .filter_map(|piece| if let Piece::Many(list) = piece { Some(*list) } else { None })
        };
        let longest = lists()
            .max_by_key(|list| capacity(self.ty(*list)).unwrap_or(u32::MAX))
            .ok_or(Reported)?;
        if pieces.len() == 1 {
            return self.plain_copy(longest, at);
        }
        let room = |piece: &Piece| {
            if let Piece::Many(list) = piece { self.capacity_of_copy(*list) } else { Some(1) }
        };
        let capacity =
            pieces.iter().map(room).try_fold(0u32, |total, room| Some(total.saturating_add(room?)));
        let element = self.plain_element(longest)?;
        self.staged(longest, at, |this| {
            let list = this.empty_list(element, capacity, at)?;
            pieces.iter().try_for_each(|piece| match *piece {
                Piece::One(value) => this.append(list, value, at),
                Piece::Many(source) => {
                    let source = this.hold(source, VariableKind::Alias);
                    this.append_all(list, source, at)
                }
            })?;
            Ok(this.read(list, at))
        })
    }

    /// `filter`, `find` or `findLast`.
    fn select_by(
        &mut self,
        method: ListMethod,
        list: ExprId,
        test: syntax::ExprId,
        at: Origin,
    ) -> Checked<ExprId> {
        if method != ListMethod::Filter {
            return self.find(method, list, test, at);
        }
        let offer =
            Offer { params: self.element_offer(list)?, result: Some((Type::BOOL, Lane::Fixed)) };
        let test = self.callback(test, "p", &offer)?;
        let element = self.element_type(list)?;
        let capacity = self.capacity_of_copy(list);
        self.staged(list, at, |this| {
            let source = this.hold(list, VariableKind::Alias);
            let kept = this.empty_list(element, capacity, at)?;
            let grows = this.tree[source].ty.stack_items().is_some();
            let count = grows.then(|| this.length_as(source, Scalar::U32, at));
            let count = count.map(|count| this.hold(count, VariableKind::Held));
            this.for_each(source, at, |this, counter| {
                // What the callback pushes is not visited.
                if let Some(count) = count {
                    let [position, count] =
                        [counter, count].map(|variable| this.read(variable, at));
                    let is_past = this.operate(BinaryOp::GreaterEqual, position, count, at)?;
                    let (leave, ()) = this.block(|this| this.push(StmtKind::Break(0), at));
                    this.push(StmtKind::If(is_past, leave, Block::default()), at);
                }
                let [element, position, again] = [
                    this.element_at(source, counter, at),
                    this.read(counter, at),
                    this.element_at(source, counter, at),
                ];
                let passes = this.call_callback(&test, element, position, at)?;
                let (keep, appended) = this.block(|this| this.append(kept, again, at));
                this.push(StmtKind::If(passes, keep, Block::default()), at);
                appended
            })?;
            Ok(this.read(kept, at))
        })
    }

    fn find(
        &mut self,
        method: ListMethod,
        list: ExprId,
        test: syntax::ExprId,
        at: Origin,
    ) -> Checked<ExprId> {
        use crate::typed::ArrayMethod::{FindIndex, FindLastIndex};
        self.staged(list, at, |this| {
            let source = this.hold(list, VariableKind::Alias);
            let array = this.read(source, at);
            let position = this.array_method(
                if method == ListMethod::Find { FindIndex } else { FindLastIndex },
                array,
                &[test],
                None,
                at,
            )?;
            let position = this.hold(position, VariableKind::Held);
            let found = this.read(position, at);
            let is_missing = this.compare_with_zero(BinaryOp::Less, found, at)?;
            let exists = this.prefix(Prefix::Not, is_missing, at)?;
            let arms = [this.element_at(source, position, at), this.absent(at)];
            this.choose(exists, arms, None, at)
        })
    }

    /// `list.set(source, offset)`, which copies another list's elements in.
    fn set(
        &mut self,
        list: ExprId,
        source: syntax::ExprId,
        offset: Option<syntax::ExprId>,
        at: Origin,
    ) -> Checked<()> {
        let target = self.hold(list, VariableKind::Alias);
        let source = self.fold_operand(source)?;
        let source = self.hold(source, VariableKind::Alias);
        let offset = offset
            .map(|offset| self.expr(offset, None).and_then(|offset| self.count_of(offset)))
            .transpose()?;
        let offset = offset.map(|offset| self.hold(offset, VariableKind::Held));
        self.for_each(source, at, |this, counter| {
            let mut position = this.read(counter, at);
            if let Some(offset) = offset {
                let offset = this.read(offset, at);
                position = this.operate(BinaryOp::Add, offset, position, at)?;
            }
            let whole = this.read(target, at);
            let [element, value] =
                [this.element(whole, position, at), this.element_at(source, counter, at)];
            this.store(element, value, at)
        })
    }

    /// `Math.min(...list)` or `Math.max(...list)`. Of no floats that is an infinity.
    pub fn extreme_of_list(
        &mut self,
        builtin: Builtin,
        list: ExprId,
        at: Origin,
    ) -> Checked<ExprId> {
        self.staged(list, at, |this| {
            let (element, lane) = this.element_type(list)?;
            let source = this.hold(list, VariableKind::Alias);
            let start = match read_type(element).scalar() {
                Some(Scalar::I32) if lane == Lane::Fixed => {
                    f64::from(if builtin == Builtin::Min { i32::MAX } else { i32::MIN })
                }
                Some(Scalar::U32) if lane == Lane::Fixed => {
                    f64::from(if builtin == Builtin::Min { u32::MAX } else { 0 })
                }
                _ if builtin == Builtin::Min => f64::INFINITY,
                _ => f64::NEG_INFINITY,
            };
            let start = this.add_number(Number::new(start, false), at);
            this.flow_into_new(start, Role::Stored, Traits::empty())?;
            let best = this.scratch("_best", start);
            this.for_each(source, at, |this, counter| {
                let mut operands = [this.read(best, at), this.element_at(source, counter, at)];
                let better = this.builtin(builtin, &mut operands, None, at)?;
                let target = this.read(best, at);
                this.store(target, better, at)
            })?;
            Ok(this.read(best, at))
        })
    }
}
