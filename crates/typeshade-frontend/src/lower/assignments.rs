//! Assignments, whose targets are evaluated once (Rule 7.9).

use typeshade_diagnostics::Origin;
use typeshade_ir::{self as ir, BinaryOp, ExprId, StmtKind, Type};

use super::lowering::{Binding, Lowering};
use crate::typed::{self, Accessor, AssignForm, Assignment, ExprKind, Yields};

/// What the left side of an assignment names.
#[derive(Clone, Copy)]
enum Destination<'t> {
    Place(ExprId),
    /// Several lanes of a vector, as a swizzle of its place.
    Lanes {
        swizzle: ExprId,
        vector: ExprId,
        lanes: [u8; 4],
    },
    Accessor(&'t Accessor),
}

impl<'t> Lowering<'_, 't> {
    /// Pushes an assignment, and returns its value if that is wanted.
    pub fn assignment(&mut self, assignment: Assignment, at: Origin) -> Option<ExprId> {
        let Assignment { target, value, form, yields } = assignment;
        let destination = self.destination(target);
        match (destination, form, yields, &self.tree[value].kind) {
            (Destination::Place(place), AssignForm::Plain, Yields::Nothing, _) => {
                let value = self.expr(value);
                self.push(StmtKind::Assign(place, None, value), at);
                None
            }
            (
                Destination::Place(place),
                AssignForm::Operator,
                Yields::Nothing,
                &ExprKind::Binary(op, left, right),
            ) if matches!(self.tree[left].kind, ExprKind::Previous(_))
                && !self.ty(place).has_narrow() =>
            {
                let right = self.expr(right);
                self.push(StmtKind::Assign(place, Some(op), right), at);
                None
            }
            (_, AssignForm::Logical(op), ..) => {
                self.logical_assignment(destination, op, value, at);
                None
            }
            _ => self.assignment_in_steps(destination, assignment, at),
        }
    }

    fn destination(&mut self, target: typed::ExprId) -> Destination<'t> {
        if let ExprKind::Accessor(accessor) = &self.tree[target].kind {
            if let Some((object, alias)) = accessor.object {
                let object = self.expr(object);
                let place = self.placed_object("_object", object);
                self.bind(alias, Binding::Place(place));
            }
            return Destination::Accessor(accessor);
        }
        let place = self.expr(target);
        if let (&ir::ExprKind::Swizzle(vector, lanes), Type::Vector(..)) =
            (&self.output[place].kind, self.ty(place))
        {
            self.mark_written(vector);
            return Destination::Lanes { swizzle: place, vector, lanes };
        }
        self.mark_written(place);
        Destination::Place(place)
    }

    fn stabilise_destination(&mut self, destination: Destination<'t>) {
        if let Destination::Place(place) | Destination::Lanes { vector: place, .. } = destination {
            self.stabilise(place);
        }
    }

    /// Reads the old value if there is an operator, works out the new one, and stores it.
    fn assignment_in_steps(
        &mut self,
        destination: Destination<'t>,
        assignment: Assignment,
        at: Origin,
    ) -> Option<ExprId> {
        self.stabilise_destination(destination);
        let mut result = None;
        if assignment.form != AssignForm::Plain {
            let mut old = self.read_destination(destination, at);
            if assignment.yields == Yields::OldValue {
                old = self.fixed("_old", old);
                result = Some(self.output.duplicate(old));
            }
            self.previous = Some(old);
        }
        let mut value = self.expr(assignment.value);
        if assignment.yields == Yields::NewValue {
            value = self.fixed("_new", value);
            result = Some(self.output.duplicate(value));
        }
        let first = self.block.len();
        self.write_destination(destination, value, at);
        let valued = &mut self.notes.valued;
        for statement in self.block[first..].iter().filter(|_| result.is_some()) {
            match statement.kind {
                StmtKind::Assign(place, ..) => valued.push(place),
                StmtKind::Eval(call) => self
                    .output
                    .for_each_written_place(&self.output[call], |place| valued.push(place)),
                _ => {}
            }
        }
        result
    }

    fn read_destination(&mut self, destination: Destination<'t>, at: Origin) -> ExprId {
        match destination {
            Destination::Place(place) | Destination::Lanes { swizzle: place, .. } => {
                self.output.duplicate(place)
            }
            Destination::Accessor(Accessor { get: Some(get), .. }) => self.expr(*get),
            Destination::Accessor(_) => self.hole(Type::Void, at),
        }
    }

    fn write_destination(&mut self, destination: Destination<'t>, value: ExprId, at: Origin) {
        match destination {
            Destination::Place(place) => self.push(StmtKind::Assign(place, None, value), at),
            Destination::Lanes { swizzle, vector, lanes } => {
                let value = self.keep("_lanes", value);
                for (position, lane) in (0..self.ty(swizzle).part_count().unwrap_or(0)).zip(lanes) {
                    let [vector, value] = [vector, value].map(|whole| self.output.duplicate(whole));
                    let kind = StmtKind::Assign(
                        self.output.part(vector, lane.into()),
                        None,
                        self.output.part(value, position),
                    );
                    self.push(kind, at);
                }
            }
            Destination::Accessor(accessor) => {
                self.bind(accessor.argument, Binding::Once(value));
                let call = self.expr(accessor.set);
                self.discard(call, at);
            }
        }
    }

    /// `a &&= b` and `a ||= b` assign only where `b` is evaluated.
    fn logical_assignment(
        &mut self,
        destination: Destination<'t>,
        op: BinaryOp,
        value: typed::ExprId,
        at: Origin,
    ) {
        self.stabilise_destination(destination);
        let old = self.read_destination(destination, at);
        let arm = self.nested(|this| {
            let value = this.expr(value);
            this.write_destination(destination, value, at);
        });
        let kind = match op {
            BinaryOp::LogicalAnd => StmtKind::If(old, arm, Vec::new()),
            _ => StmtKind::If(old, Vec::new(), arm),
        };
        self.push(kind, at);
    }
}
