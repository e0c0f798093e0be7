//! Rule 6.8: a uniform has std140's layout, which WGSL must be told field by field.
//!
//! Each uniform gets a padded twin of its type, so the author's struct can also be stored, built
//! and assigned. A path into the uniform follows the twin, and a part that is read whole is
//! converted back by a generated function.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use typeshade_ir::layout::Rules;
use typeshade_ir::*;

use crate::draft::Draft;
use crate::edit;
use crate::stage::{Afresh, Ask, Rewritten, Stage};

/// Gives every uniform a type whose natural layout is [`Rules::Uniform`]'s.
pub fn pad_uniforms(module: &mut Module) {
    Draft::apply(module, |draft| run(draft, &mut Afresh));
}

/// Makes a function read each uniform through the padded twin of its type (Rule 6.8).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UniformPadding;

impl Stage for UniformPadding {
    type Output = Arc<Rewritten>;

    fn run(&self, original: &Arc<Function>) -> Arc<Rewritten> {
        let mut padder = Padder::default();
        let mut function = Function::clone(original);
        walk_statements(&original.body, &mut |stmt| {
            stmt.kind.for_each_expr(|id| padder.value(&mut function, *id));
        });
        let helpers = padder.converters.into_values().collect();
        Arc::new(Rewritten { function: Arc::new(function), helpers })
    }
}

pub(crate) fn run(draft: &mut Draft<'_>, stages: &mut impl Ask<UniformPadding>) {
    let mut padder = Padder::default();
    let globals = draft.module.globals.values();
    let padded = globals.filter_map(|declared| padder.padded(&declared.global));
    let padded: FxHashMap<_, _> = padded.map(|global| (global.id, global)).collect();
    if padded.is_empty() {
        return;
    }
    let is_padded = |expr: &Expr| matches!(&expr.kind, ExprKind::Global(global) if padded.contains_key(&global.id));
    let reads_padded = |function: &&Arc<Function>| {
        function.signature.effects.uses.iter().any(|id| padded.contains_key(&id))
            && function.exprs.values().any(is_padded)
    };
    let readers: Vec<_> = draft.module.functions.values().filter(reads_padded).cloned().collect();
    let mut converters = Vec::new();
    for function in readers {
        let rewritten = stages.ask(&UniformPadding, &function);
        draft.replace(&rewritten.function);
        converters.extend_from_slice(&rewritten.helpers);
    }
    draft.prepend(converters);
    for (id, global) in padded {
        draft.edit().globals[&id].global = global;
    }
}

#[derive(Default)]
struct Padder {
    twins: FxHashMap<Type, Type>,
    /// The structs that only give an array element its stride.
    wrappers: FxHashSet<StructId>,
    converters: OrderedMap<FuncId, Arc<Function>>,
}

impl Padder {
    /// A uniform with the twin of its type, if that is another.
    fn padded(&mut self, global: &Global) -> Option<Arc<Global>> {
        let twin = (global.kind == GlobalKind::Uniform).then(|| self.twin(&global.ty))?;
        (twin != global.ty).then(|| Arc::new(Global { ty: twin, ..global.clone() }))
    }

    fn twin(&mut self, ty: &Type) -> Type {
        if let Some(twin) = self.twins.get(ty) {
            return twin.clone();
        }
        let twin = match ty {
            Type::Array(array) => {
                let stride = ty.stride(Rules::Uniform);
                let mut element = self.twin(&array.element);
                if Type::array(element.clone(), None).stride(Rules::Storage) != stride {
                    let name = Name::from(format!("_Pad{stride}_{}", edit::type_word(&element)));
                    let id = StructId::generated(("stride", &element));
                    let fields = vec![Field { size: Some(stride), ..Field::new("v", element) }];
                    element = Type::Struct(StructType::new(id, name.clone(), name, fields));
                    self.wrappers.insert(id);
                }
                Type::array(element, array.length)
            }
            Type::Struct(def) => self.struct_twin(def).map_or_else(|| ty.clone(), Type::Struct),
            _ => return ty.clone(),
        };
        self.twins.insert(ty.clone(), twin.clone());
        twin
    }

    fn struct_twin(&mut self, def: &StructType) -> Option<Arc<StructType>> {
        let mut end = 0u32;
        let fields = def.fields.iter().zip(def.offsets(Rules::Uniform)).map(|(field, offset)| {
            let ty = self.twin(&field.ty);
            let natural = ty.layout(Rules::Storage);
            // Only an aggregate, or the field after one, moves, and then to a multiple of 16.
            let moved = end.next_multiple_of(natural.align) != offset;
            end = offset + natural.size;
            // naga forgets the alignment that a type has only from attributes inside it.
            let is_padded = ty != field.ty && natural.align == 16;
            Field { ty, align: (moved || is_padded).then_some(16).or(field.align), ..field.clone() }
        });
        let fields: Vec<_> = fields.collect();
        let id = StructId::generated(("padded", def.id));
        (fields != def.fields)
            .then(|| StructType::new(id, def.name.clone(), def.source_name.clone(), fields))
    }

    /// Rewrites an expression that must keep its type.
    fn value(&mut self, function: &mut Function, id: ExprId) {
        let plain = function[id].ty.clone();
        if self.path(function, id) {
            self.convert(function, id, &plain);
        }
    }

    /// Rewrites an expression, and returns whether it now has the twin of its type.
    fn path(&mut self, function: &mut Function, id: ExprId) -> bool {
        let plain = function[id].ty.clone();
        with_stack(|| match function[id].kind.clone() {
            ExprKind::Global(global) => {
                if let Some(padded) = self.padded(&global) {
                    function[id].ty = padded.ty.clone();
                    function[id].kind = ExprKind::Global(padded);
                }
            }
            ExprKind::Field(base, position) => {
                if self.path(function, base) {
                    self.step(function, id, base, position);
                }
            }
            ExprKind::Index(base, index) => {
                self.value(function, index);
                if self.path(function, base) {
                    self.step(function, id, base, 0);
                }
            }
            kind => kind.for_each_operand(|operand| self.value(function, *operand)),
        });
        function[id].ty != plain
    }

    /// Retypes a part of a padded value, and looks through its wrapper.
    fn step(&self, function: &mut Function, id: ExprId, base: ExprId, position: u32) {
        function[id].ty = function[base].ty.part(position).unwrap_or(Type::Void);
        if matches!(&function[id].ty, Type::Struct(def) if self.wrappers.contains(&def.id)) {
            let wrapper = edit::relocate(function, id);
            let inner = function.part(wrapper, 0);
            edit::replace(function, id, inner);
        }
    }

    /// Gives a padded expression the plain type.
    fn convert(&mut self, function: &mut Function, id: ExprId, plain: &Type) {
        if function[id].ty != *plain {
            let converter = self.converter(&function[id].ty, plain);
            let padded = edit::relocate(function, id);
            function[id].kind = ExprKind::Call(converter, [padded][..].into());
            function[id].ty = plain.clone();
        }
    }

    fn converter(&mut self, padded: &Type, plain: &Type) -> Arc<Signature> {
        let id = FuncId::generated(("unpad", plain));
        let origin = Origin::GENERATED;
        if let Some(known) = self.converters.get(&id) {
            return known.signature.clone();
        }
        let name = format!("unpad_{}", edit::type_word(plain));
        let mut function = Function::new(id, name, plain.clone(), origin);
        let param = function.add_param("padded", padded.clone(), Passing::Value);
        let result = if let Type::Array(array) = plain {
            let result = function.temporary("plain", plain.clone(), true);
            let copy =
                edit::counted_loop(&mut function, array.length.unwrap_or(0), |function, at| {
                    let [target, source] = [result, param].map(|local| {
                        let base = function.local(local, origin);
                        let at = function.local(at, origin);
                        (base, function.element(base, at, origin))
                    });
                    self.step(function, source.1, source.0, 0);
                    self.convert(function, source.1, &array.element);
                    vec![StmtKind::Assign(target.1, None, source.1).at(origin)]
                });
            function.body = vec![StmtKind::Let(result, None).at(origin), copy];
            function.local(result, origin)
        } else {
            let fields = (0..).zip(plain.parts()).map(|(position, ty)| {
                let base = function.local(param, origin);
                let field = function.part(base, position);
                self.convert(&mut function, field, &ty);
                field
            });
            let fields = ExprKind::Construct(fields.collect());
            function.add(fields, plain.clone(), origin)
        };
        function.body.push(StmtKind::Return(Some(result)).at(origin));
        let signature = function.signature.clone();
        self.converters.insert(id, Arc::new(function));
        signature
    }
}
