//! Calls of the subgroup builtins (Rule 9.21).

use typeshade_ir::{Builtin, Collective, Domain, Scalar, Type};

use super::inference::Inference;
use crate::faults::{Checked, NumberFault};
use crate::typed::{ExprId, Lane};

impl Inference<'_> {
    pub fn subgroup_result(
        &mut self,
        builtin: Builtin,
        collective: Collective,
        operands: &mut [ExprId],
        hint: Option<Scalar>,
    ) -> Checked<(Type, Lane)> {
        let result = match collective {
            Collective::Values(domain) => return self.alike(builtin, operands, domain, hint),
            Collective::Exchange => {
                operands[1] = self.subgroup_position(builtin, operands[1])?;
                return self.alike(builtin, &mut operands[..1], Domain::Word, hint);
            }
            Collective::Vote | Collective::Elect => Type::BOOL,
            Collective::Ballot => Type::Vector(4, Scalar::U32),
        };
        self.exactly(builtin, operands, &Type::BOOL).map(|()| (result, Lane::Fixed))
    }

    /// An invocation, or the step to one. naga takes it only as a `u32`, and `subgroupBroadcast`
    /// only as a literal.
    fn subgroup_position(&mut self, builtin: Builtin, operand: ExprId) -> Checked<ExprId> {
        let at = self.tree[operand].origin;
        let mut position = [self.integer(operand)?];
        if *self.ty(position[0]) != Type::I32 && self.fixed_type(position[0]).is_some() {
            self.exactly(builtin, &mut position, &Type::U32)?;
        }
        let [position] = position;
        match self.tree.integer(position).filter(|_| self.tree.is_plain_constant(position)) {
            Some(known) if (0..Collective::GREATEST_SIZE.into()).contains(&known) => {
                self.integer_literal(known, Scalar::U32, at)
            }
            Some(_) => self.fail(at, NumberFault::BeyondSubgroup),
            None if builtin == Builtin::SubgroupBroadcast => {
                self.fail(at, NumberFault::VaryingBroadcast)
            }
            None => Ok(self.convert(position, Scalar::U32)),
        }
    }
}
