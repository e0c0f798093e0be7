//! Which typed expressions name a variable or a part of one.

use std::sync::Arc;

use typeshade_ir::{Global, Type};

use super::ids::{ExprId, VariableId};
use super::nodes::{ExprKind, VariableKind};
use super::number::Spelling;
use super::tree::Tree;

/// What a chain of fields, indices and single lanes starts from.
#[derive(Clone, Copy)]
pub enum Root<'t> {
    Variable(VariableId),
    Global(&'t Arc<Global>),
    /// A value that lives in no variable.
    Temporary(ExprId),
}

/// How the author writes one step into a value of a type, at a fixed position.
pub fn author_spelling(ty: &Type, position: u32) -> String {
    match ty {
        Type::Struct(def) => format!(".{}", def.fields[position as usize].name),
        Type::Vector(..) => format!(".{}", &"xyzw"[position as usize..][..1]),
        _ => format!("[{position}]"),
    }
}

impl Tree {
    /// What an expression stands for, past aliases and the names of untyped constants.
    pub fn unaliased(&self, mut id: ExprId) -> ExprId {
        loop {
            id = match self[id].kind {
                ExprKind::Variable(alias) if self[alias].kind == VariableKind::Alias => {
                    self[alias].initial.unwrap_or(id)
                }
                ExprKind::Number(number) if number.spelling == Spelling::Name => {
                    number.constant.unwrap_or(id)
                }
                _ => return id,
            };
        }
    }

    /// What a field, an element or a single lane is a part of.
    pub fn base(&self, id: ExprId) -> Option<ExprId> {
        let expr = &self[self.unaliased(id)];
        match expr.kind {
            ExprKind::Part(base, _) | ExprKind::Index(base, _) => Some(base),
            ExprKind::Swizzle(base, _) if matches!(expr.ty, Type::Scalar(_)) => Some(base),
            _ => None,
        }
    }

    pub fn root(&self, mut id: ExprId) -> Root<'_> {
        while let Some(base) = self.base(id) {
            id = base;
        }
        id = self.unaliased(id);
        match &self[id].kind {
            ExprKind::Variable(variable) => Root::Variable(*variable),
            ExprKind::Global(global) => Root::Global(global),
            _ => Root::Temporary(id),
        }
    }

    pub fn is_place(&self, id: ExprId) -> bool {
        !matches!(self.root(id), Root::Temporary(_))
    }

    /// How the author names a variable.
    pub fn author_name(&self, variable: VariableId) -> &str {
        if self[variable].kind == VariableKind::Receiver { "this" } else { &self[variable].name }
    }

    /// The steps from a place's root to it, as the author would write them.
    pub fn spelled_steps(&self, mut place: ExprId) -> String {
        let mut steps = Vec::new();
        while let Some(base) = self.base(place) {
            steps.push(match self[self.unaliased(place)].kind {
                ExprKind::Part(_, position) => author_spelling(self.ty(base), position),
                ExprKind::Swizzle(_, [lane, ..]) => author_spelling(self.ty(base), lane.into()),
                ExprKind::Index(_, index) => match (&self[index].kind, self.integer(index)) {
                    (ExprKind::Variable(variable), _) => format!("[{}]", self[*variable].name),
                    (_, Some(position)) => format!("[{position}]"),
                    _ => "[...]".to_owned(),
                },
                _ => String::new(),
            });
            place = base;
        }
        steps.into_iter().rev().collect()
    }
}
