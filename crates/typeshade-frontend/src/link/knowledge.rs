//! Puts together what the functions have learned of fields and module variables (Rules 5.1 and 8.13).

use rustc_hash::{FxHashMap, FxHashSet};
use salsa::plumbing::{AsId, FromId};
use typeshade_ir::{Scalar, Type, with_stack};

use crate::infer::{Context, Fact, Facts, Unknowns};
use crate::syntax::Decl;
use crate::typed::{Leaf, Learned, NumberKind, Traits, Uses, class_of};

/// It names declarations by their ids, so that it can outlive a revision of the database.
#[derive(Default)]
pub struct Knowledge {
    numbers: Vec<(salsa::Id, Traits, Uses)>,
    flows: Vec<[salsa::Id; 2]>,
    written: FxHashSet<salsa::Id>,
    /// The `number` fields that a host or a buffer sees.
    shown: FxHashSet<salsa::Id>,
    /// Whether any of it depends on the facts that were assumed.
    pub is_unreliable: bool,
}

impl Knowledge {
    pub fn learn(&mut self, learned: &[Learned<'_>]) {
        for lesson in learned {
            match *lesson {
                Learned::Number(decl, traits, uses) => {
                    self.numbers.push((decl.as_id(), traits, uses))
                }
                Learned::Flows(from, to) => self.flows.push([from.as_id(), to.as_id()]),
                Learned::Written(decl) => _ = self.written.insert(decl.as_id()),
                Learned::Unreliable => self.is_unreliable = true,
            }
        }
    }

    /// The same of the declarations of another database.
    pub fn renamed(self, ids: &FxHashMap<salsa::Id, salsa::Id>) -> Knowledge {
        let number = |(id, traits, uses)| (ids[&id], traits, uses);
        Knowledge {
            numbers: self.numbers.into_iter().map(number).collect(),
            flows: self.flows.iter().map(|pair| pair.map(|id| ids[&id])).collect(),
            written: self.written.iter().map(|id| ids[id]).collect(),
            shown: self.shown.iter().map(|id| ids[id]).collect(),
            is_unreliable: self.is_unreliable,
        }
    }

    /// Notes the types that a host or a buffer sees, whose `number` fields stay `f32`.
    pub fn show(&mut self, cx: &mut Context<'_>, types: impl Iterator<Item = Type>) {
        let mut seen = FxHashSet::default();
        if !self.numbers.is_empty() {
            types.for_each(|ty| self.show_type(cx, &ty, &mut seen));
        }
    }

    fn show_type(&mut self, cx: &mut Context<'_>, ty: &Type, seen: &mut FxHashSet<Type>) {
        match ty {
            Type::Array(array) => self.show_type(cx, &array.element, seen),
            Type::Struct(_) if seen.insert(ty.clone()) => {
                let shape = class_of(ty).and_then(|class| cx.shape(class).ok());
                let numbers = shape
                    .iter()
                    .flat_map(|shape| &shape.fields)
                    .filter(|field| field.leaf == Leaf::Number);
                self.shown.extend(numbers.filter_map(|field| Some(field.open?.as_id())));
                with_stack(|| ty.parts().for_each(|part| self.show_type(cx, &part, seen)));
            }
            _ => {}
        }
    }

    /// The facts that follow. Declarations are solved as a function's own unknowns are.
    pub fn facts(&self, db: &dyn crate::Db) -> Facts {
        let written =
            self.written.iter().map(|id| (*id, Fact { is_written: true, ..Fact::default() }));
        let mut facts: Facts = written.collect();
        let mut unknowns = Unknowns::default();
        let unknown = |unknowns: &mut Unknowns<'_>, id| {
            unknowns.external(Decl::from_id(id), || {
                self.shown.contains(&id).then_some(NumberKind::Loose)
            })
        };
        for &(id, traits, uses) in &self.numbers {
            let declared = unknown(&mut unknowns, id);
            let class = unknowns.class(declared);
            class.traits |= traits;
            class.uses |= uses;
            class.is_float_source |= traits.intersects(Traits::LOOSE | Traits::QUOTIENT);
        }
        for pair in &self.flows {
            let [from, to] = pair.map(|id| unknown(&mut unknowns, id));
            unknowns.link(from, to);
        }
        // A written `number` is an integer only if an `f32` would lose its bits.
        let is_annotated = |decl: Decl<'_>| decl.header(db).signature.result.is_some();
        for (_, declared) in
            unknowns.externals().into_iter().filter(|(decl, _)| is_annotated(*decl))
        {
            unknowns.class(declared).is_float_source = true;
        }
        unknowns.solve();
        for (decl, declared) in unknowns.externals() {
            let class = *unknowns.class(declared);
            let kind = match unknowns.lane(declared) {
                Scalar::F32 if is_annotated(decl) || !class.uses.contains(Uses::INTEGER) => {
                    continue;
                }
                Scalar::F32 if class.traits.contains(Traits::FRACTION) => {
                    NumberKind::Declared(Scalar::F32)
                }
                lane if lane.is_integer() && class.traits.contains(Traits::DECLARED) => {
                    NumberKind::Declared(lane)
                }
                _ => unknowns.kind(declared),
            };
            facts.entry(decl.as_id()).or_default().kind = kind;
        }
        facts
    }
}
