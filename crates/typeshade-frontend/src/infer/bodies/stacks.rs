//! Lists that grow: a stack of a fixed capacity, or an array that a kernel function makes (Rules 8.23 and 8.24).

use typeshade_diagnostics::Origin;
use typeshade_ir::{BinaryOp, FULL_INDEX, Scalar, Type};

use super::declarations::Freshness;
use super::inference::Inference;
use super::target::Operand;
use crate::faults::{CallFault, Checked, OperationFault, Reported};
use crate::limits::STACK_CAPACITY;
use crate::syntax::{self, ExprKind as Syntax, LocalId};
use crate::typed::{
    Access, AssignForm, Assignment, ExprId, ExprKind, Lane, Leaf, NumberKind, StmtKind, VariableId,
    VariableKind, Yields,
};

const ITEMS: u32 = 0;
const COUNT: u32 = 1;

impl Inference<'_> {
    /// Pushes a `let` of a value, for code that the author did not write.
    pub fn scratch(&mut self, name: &str, value: ExprId) -> VariableId {
        let at = self.tree[value].origin;
        let variable = self.add_variable(
            name.into(),
            self.ty(value).clone(),
            VariableKind::Local,
            Access::Variable,
            at,
        );
        self.tree[variable].initial = Some(value);
        self.tree[variable].lane = self.tree[value].lane;
        self.push(StmtKind::Let(variable), at);
        variable
    }

    /// Pushes an assignment.
    pub fn store(&mut self, target: ExprId, value: ExprId, at: Origin) -> Checked<()> {
        let target = self.narrow_element(target).unwrap_or(target);
        let value = self.coerce_to(value, &self.ty(target).clone(), self.tree[target].lane)?;
        let assignment =
            Assignment { target, value, form: AssignForm::Plain, yields: Yields::Nothing };
        let assignment = self.add(ExprKind::Assign(assignment), Type::Void, at);
        self.push(StmtKind::Eval(assignment), at);
        Ok(())
    }

    pub fn position_counter(&mut self, at: Origin) -> VariableId {
        let counter =
            self.add_variable("i".into(), Type::U32, VariableKind::Held, Access::Shared, at);
        self.tree[counter].lane = self.lane_of_kind(NumberKind::Count);
        counter
    }

    pub fn element_at(&mut self, list: VariableId, counter: VariableId, at: Origin) -> ExprId {
        let array = self.read(list, self.tree[list].origin);
        let position = self.read(counter, at);
        self.element(array, position, at)
    }

    /// Pushes a loop over a list, whose body `build` pushes.
    pub fn for_each(
        &mut self,
        list: VariableId,
        at: Origin,
        build: impl FnOnce(&mut Self, VariableId) -> Checked<()>,
    ) -> Checked<()> {
        let array = self.read(list, at);
        let list = self.name_value("_list", array, VariableKind::Alias);
        let counter = self.position_counter(at);
        let (body, built) = self.conditionally(|this| this.block(|this| build(this, counter)));
        self.push(StmtKind::ForOf { list, counter, body }, at);
        built
    }

    /// Declares an unsized array of one value, or an empty one (Rule 8.23).
    pub fn made_array(
        &mut self,
        value: ExprId,
        count: Option<ExprId>,
        at: Origin,
    ) -> Checked<VariableId> {
        if !self.function.at_kernel_top {
            return self.fail(at, OperationFault::LengthAtRunTime);
        }
        let ty = self.cx.array_type(self.ty(value).clone(), None, at)?;
        let kind = match count {
            Some(count) => {
                ExprKind::Repeat { value, count: Some(self.convert(count, Scalar::U32)) }
            }
            None => ExprKind::Construct(self.tree.add_operands(&[])),
        };
        let list = self.add_open(kind, ty, self.tree[value].lane, at);
        let made = self.scratch("made", list);
        self.tree[made].access = Access::Fresh;
        Ok(made)
    }

    /// The zero of a type, in a lane.
    pub fn zero_of(&mut self, (ty, lane): (Type, Lane), at: Origin) -> Checked<ExprId> {
        if !matches!(ty, Type::Scalar(scalar) if scalar != Scalar::Bool)
            || matches!(lane, Lane::Choice(_))
        {
            return Ok(self.construct_open(ty, lane, &[], at));
        }
        let zero = self.whole_number(0, at);
        self.coerce_to(zero, &ty, lane)
    }

    /// Declares an empty list: a stack if there is a capacity, and else a made array.
    pub fn empty_list(
        &mut self,
        (element, lane): (Type, Lane),
        capacity: Option<u32>,
        at: Origin,
    ) -> Checked<VariableId> {
        let Some(capacity) = capacity else {
            let zero = self.zero_of((element, lane), at)?;
            return self.made_array(zero, None, at);
        };
        let stack = self.empty_stack((element, lane), capacity, at)?;
        Ok(self.scratch("_list", stack))
    }

    fn empty_stack(
        &mut self,
        (element, lane): (Type, Lane),
        capacity: u32,
        at: Origin,
    ) -> Checked<ExprId> {
        if let Lane::Open(unknown) = lane {
            self.unknowns.settle(unknown);
        }
        let element = self.shown(&element, lane);
        self.cx.array_type(element.clone(), Some(capacity), at)?;
        let parts = self.tree.add_operands(&[]);
        Ok(self.derive(ExprKind::Construct(parts), Type::stack(element, capacity), lane, at))
    }

    /// A literal where a stack is expected.
    pub fn stack_of(&mut self, stack: &Type, values: &[ExprId], at: Origin) -> Checked<ExprId> {
        let lane = self.lane_for(&Leaf::Number, stack);
        let empty = self.construct_open(stack.clone(), lane, &[], at);
        if values.is_empty() {
            return Ok(empty);
        }
        self.sequence(at, |this| {
            let list = this.scratch("_list", empty);
            values.iter().try_for_each(|value| this.append(list, *value, at))?;
            Ok(Some(this.read(list, at)))
        })
    }

    /// Declares a local that starts empty or is pushed to. `None` if its value is no list after all.
    pub fn declare_growing(
        &mut self,
        local: LocalId,
        written: Option<(Type, Lane)>,
        value: syntax::ExprId,
        at: Origin,
    ) -> Checked<Option<()>> {
        let source = &self.frame.body.locals[local];
        let hint = written.as_ref().map(|(ty, _)| ty).filter(|ty| ty.part_count().is_none());
        let first = match self.syntax(value) {
            Syntax::Array(elements) if elements.is_empty() => None,
            // Only a stack can shrink, so a copy that is made for it must be one.
            _ if source.shrinks => Some(self.conditionally(|this| this.expr(value, hint))?),
            _ => Some(self.expr(value, hint)?),
        };
        if let Some(first) = first.filter(
            |first| !matches!(self.ty(*first), Type::Array(array) if array.length.is_some()),
        ) {
            return self.declare(local, first, written, Freshness::Fresh, at).map(Some);
        }
        let stated = written.as_ref().and_then(|(ty, _)| ty.part_count());
        let is_made =
            self.function.at_kernel_top && stated.is_none() && !source.shrinks && !source.assigned;
        let own = first.map(|first| (self.ty(first).clone(), self.tree[first].lane));
        let returned = self
            .function
            .result_list
            .clone()
            .filter(|(_, lane)| *lane == Lane::Fixed && self.frame.body.returns(local));
        let known = written.or(returned).or(own);
        let element = match &known {
            Some((list, lane)) if let Some(element) = list.element() => (element.clone(), *lane),
            Some((ty, _)) => return self.fail(at, OperationFault::CannotIndex { ty: ty.clone() }),
            None => (Type::F32, self.lane_of_kind(NumberKind::Loose)),
        };
        let first = first.map(|first| self.hold(first, VariableKind::Alias));
        let length = first.and_then(|first| self.tree[first].ty.part_count()).unwrap_or(0);
        let list = self.empty_list(
            element,
            (!is_made).then(|| stated.unwrap_or(STACK_CAPACITY.max(2 * length))),
            at,
        )?;
        self.adopt(list, local);
        if known.is_none() {
            self.wait_for_type(list);
        }
        first.map_or(Ok(()), |first| self.append_all(list, first, at)).map(Some)
    }

    /// Makes a variable that was declared for a list the author's own.
    pub fn adopt(&mut self, list: VariableId, local: LocalId) {
        let source = &self.frame.body.locals[local];
        self.tree[list].name = source.name.clone();
        self.tree[list].origin = self.at(source.node);
        if source.constant {
            self.tree[list].access = Access::Fresh;
        }
        self.frame.bind(local, super::frame::Binding::Variable(list));
    }

    fn stack_field(&mut self, stack: VariableId, field: u32, at: Origin) -> ExprId {
        let whole = self.read(stack, at);
        self.part(whole, field, at)
    }

    pub fn set_count(&mut self, stack: VariableId, count: ExprId, at: Origin) -> Checked<()> {
        let target = self.stack_field(stack, COUNT, at);
        self.store(target, count, at)
    }

    fn step_count(&mut self, stack: VariableId, op: BinaryOp, at: Origin) -> Checked<()> {
        let [count, one] = [self.stack_field(stack, COUNT, at), self.whole_number(1, at)];
        let stepped = self.operate(op, count, one, at)?;
        self.set_count(stack, stepped, at)
    }

    /// The element just past those in use.
    fn spare_item(&mut self, stack: VariableId, at: Origin) -> ExprId {
        let [items, count] = [ITEMS, COUNT].map(|field| self.stack_field(stack, field, at));
        self.element(items, count, at)
    }

    /// The element just past those in use. It traps unless `needed` compares so with the capacity.
    fn item_with_room(
        &mut self,
        stack: VariableId,
        needed: ExprId,
        fits: BinaryOp,
        at: Origin,
    ) -> Checked<ExprId> {
        let [items, count] = [ITEMS, COUNT].map(|field| self.stack_field(stack, field, at));
        let capacity = self.ty(items).part_count().ok_or(Reported)?;
        let capacity = self.integer_literal(capacity.into(), Scalar::U32, at)?;
        let has_room = self.operate(fits, needed, capacity, at)?;
        let full = self.integer_literal(FULL_INDEX, Scalar::U32, at)?;
        let position = self.choose(has_room, [count, full], None, at)?;
        Ok(self.element(items, position, at))
    }

    /// Gives an empty stack a number of elements.
    pub fn grow_to(&mut self, stack: VariableId, count: ExprId, at: Origin) -> Checked<()> {
        let count = self.convert(count, Scalar::U32);
        let count = self.hold(count, VariableKind::Held);
        let needed = self.read(count, at);
        let first = self.item_with_room(stack, needed, BinaryOp::LessEqual, at)?;
        let same = self.spare_item(stack, at);
        self.store(first, same, at)?;
        let count = self.read(count, at);
        self.set_count(stack, count, at)
    }

    /// Pushes the statements that add a value to a list.
    pub fn append(&mut self, list: VariableId, value: ExprId, at: Origin) -> Checked<()> {
        let array = self.read(list, at);
        let element = self.ty(array).element().ok_or(Reported)?.clone();
        let value = self.coerce_to(value, &element, self.tree[array].lane)?;
        if self.ty(array).stack_items().is_none() {
            let push = self.add(ExprKind::Push(array, value), Type::Void, at);
            self.push(StmtKind::Eval(push), at);
            return Ok(());
        }
        let held = self.hold(value, VariableKind::Held);
        let count = self.stack_field(list, COUNT, at);
        let target = self.item_with_room(list, count, BinaryOp::Less, at)?;
        let value = self.read(held, at);
        self.store(target, value, at)?;
        self.step_count(list, BinaryOp::Add, at)
    }

    pub fn append_all(&mut self, list: VariableId, source: VariableId, at: Origin) -> Checked<()> {
        self.for_each(source, at, |this, counter| {
            let element = this.element_at(source, counter, at);
            this.append(list, element, at)
        })
    }

    pub fn push_call(
        &mut self,
        list: ExprId,
        args: &[syntax::ExprId],
        at: Origin,
    ) -> Checked<ExprId> {
        if self.ty(list).stack_items().is_none() && !self.is_kernel_array(list) {
            return self.fail(at, CallFault::CannotGrow);
        }
        let mut values = Vec::new();
        for &arg in args {
            let arg = self.type_by_first_store(list, Operand::Syntax(arg))?;
            let element = self.ty(list).element().cloned().ok_or(Reported)?;
            values.push(
                self.any_operand(arg, super::coercion::hint_for(&element, self.tree[list].lane))?,
            );
        }
        if let ([value], Some(element), None) =
            (&values[..], self.ty(list).element().cloned(), self.ty(list).stack_items())
        {
            let value = self.coerce_to(*value, &element, self.tree[list].lane)?;
            return Ok(self.add(ExprKind::Push(list, value), Type::Void, at));
        }
        self.sequence(at, |this| {
            let list = this.hold(list, VariableKind::Alias);
            if values.len() > 1 {
                let (element, lane) =
                    (this.tree[list].ty.element().cloned().ok_or(Reported)?, this.tree[list].lane);
                for value in &mut values {
                    let fitted =
                        this.coerce_to(*value, &super::narrow::read_type(element.clone()), lane)?;
                    let held = this.hold(fitted, VariableKind::Held);
                    *value = this.read(held, at);
                }
            }
            values.into_iter().try_for_each(|value| this.append(list, value, at)).map(|()| None)
        })
    }

    /// `splice(start, count)`. It does not give the removed elements.
    pub fn remove_call(
        &mut self,
        stack: ExprId,
        range: [syntax::ExprId; 2],
        at: Origin,
    ) -> Checked<ExprId> {
        if self.ty(stack).stack_items().is_none() {
            return self.fail(at, CallFault::CannotShrink);
        }
        let args = [Operand::Typed(stack), Operand::Syntax(range[0]), Operand::Syntax(range[1])];
        let target = self.prelude_target("remove_range", at)?;
        self.call(target, &[], &args, at)
    }

    /// `pop`, or `shift` if it takes the first.
    pub fn take_call(&mut self, stack: ExprId, takes_first: bool, at: Origin) -> Checked<ExprId> {
        if self.ty(stack).stack_items().is_none() {
            return self.fail(at, CallFault::CannotShrink);
        }
        self.stop_waiting_for_type(stack);
        self.sequence(at, |this| {
            let stack = this.hold(stack, VariableKind::Alias);
            let count = this.stack_field(stack, COUNT, at);
            let has_any = this.compare_with_zero(BinaryOp::Greater, count, at)?;
            let taken = this.sequence(at, |this| {
                if takes_first {
                    let list = this.read(stack, at);
                    let rotation = this.prelude_call("move_first_to_end", &[list], at)?;
                    this.push(StmtKind::Eval(rotation), at);
                }
                this.step_count(stack, BinaryOp::Subtract, at)?;
                Ok(Some(this.spare_item(stack, at)))
            })?;
            let absent = this.absent(at);
            this.choose(has_any, [taken, absent], None, at).map(Some)
        })
    }
}
