//! The struct of a class or interface (Rules 6.9 and 8.14).

use rustc_hash::FxHashMap;
use typeshade_diagnostics::Code;
use typeshade_ir::{Contents, Field, Name, StructId, StructType, Type, with_stack};

use crate::Db;
use crate::faults::{Checked, ClassFault, Reported};
use crate::infer::context::{Answer, Context, Purpose, circular};
use crate::infer::facts::fact;
use crate::infer::type_scope::{TypeScope, bind};
use crate::output_names::{mangle, shortened};
use crate::resolve::{joined, qualified_name};
use crate::syntax::{Decl, DeclKind, ExprKind, members};
use crate::typed::{Applied, FieldInfo, Leaf, Lineage, Owner, Shape, TypeArgs};

/// A query, so that a type is built once. A cycle through it is a struct that contains itself.
#[salsa::tracked(cycle_result = circular_shape)]
fn shape<'db>(db: &'db dyn Db, class: Applied<'db>) -> Answer<Shape<'db>> {
    let mut cx = Context::new(db);
    let shape = with_stack(|| cx.build_shape(class));
    cx.answer(shape)
}

fn circular_shape<'db>(db: &'db dyn Db, _: salsa::Id, class: Applied<'db>) -> Answer<Shape<'db>> {
    Answer::circular(circular(db, Code::StructShape, class.decl(db)))
}

impl<'db> Context<'db> {
    pub fn shape(&mut self, class: Applied<'db>) -> Checked<&'db Shape<'db>> {
        self.recall(|cx| &mut cx.shapes, class, |cx| shape(cx.db, class))
    }

    /// Where the types of a member are written.
    pub fn member_scope(
        &mut self,
        member: Decl<'db>,
        owner: Owner<'db>,
    ) -> Checked<TypeScope<'db>> {
        if member.header(self.db).is_static {
            return Ok(TypeScope::of(self.db, member, Vec::new()));
        }
        let shape = self.shape(owner.class)?;
        Ok(TypeScope {
            this: Some(shape.ty.clone()),
            ..TypeScope::of(self.db, member, shape.args[usize::from(owner.level)].clone())
        })
    }

    fn level_arguments(
        &mut self,
        class: Applied<'db>,
        lineage: &'db Lineage<'db>,
    ) -> Checked<Vec<TypeArgs>> {
        let db = self.db;
        let mut args = vec![bind(&class.decl(db).header(db).signature.type_params, class.args(db))];
        for level in &lineage.levels[1..] {
            let heir = lineage.levels[usize::from(level.heir)].decl;
            let scope = TypeScope::of(db, heir, args[usize::from(level.heir)].clone());
            let types = self.type_arguments(&scope, level.decl, &level.args, heir.origin())?;
            args.push(bind(&level.decl.header(db).signature.type_params, &types));
        }
        Ok(args)
    }

    fn build_shape(&mut self, class: Applied<'db>) -> Checked<Shape<'db>> {
        let db = self.db;
        let decl = class.decl(self.db);
        let lineage = self.lineage(decl)?;
        let args = self.level_arguments(class, lineage)?;
        let mut shape =
            Shape { ty: Type::Void, fields: Vec::new(), positions: FxHashMap::default(), args };
        let mut fields = Vec::new();
        let mut whole = Ok(());
        for (at, level) in lineage.levels.iter().enumerate().rev() {
            for &member in members(db, level.decl) {
                let added = match member.kind(db) {
                    DeclKind::Field if !member.header(db).is_static => {
                        self.add_field(&mut shape, &mut fields, member, at)
                    }
                    DeclKind::Method if decl.kind(db) == DeclKind::Interface => {
                        return self.fail(
                            member.origin(),
                            ClassFault::InterfaceWithMethod { name: decl.name(db).clone() },
                        );
                    }
                    DeclKind::Refused => self.fail(member.origin(), ClassFault::OddMember),
                    _ => Ok(()),
                };
                whole = whole.and(added);
            }
        }
        whole?;
        let mut name = qualified_name(db, decl, '_');
        let mut spelling = qualified_name(db, decl, '.');
        if !class.args(db).is_empty() {
            let list = |spell: fn(&Type) -> String, separator| {
                class.args(db).iter().map(spell).collect::<Vec<_>>().join(separator)
            };
            name = shortened(&format!("{name}_{}", list(mangle, "_")));
            spelling = shortened(&format!("{spelling}<{}>", list(Type::to_string, ", ")));
        }
        let ty = Type::Struct(StructType::new(class.struct_id(), name, spelling, fields));
        shape.ty = self.within_limits(ty, decl.origin())?;
        Ok(shape)
    }

    /// What a field's initializer can read of `this`: earlier fields and parameter properties.
    fn initialised_before(
        &mut self,
        field: Decl<'db>,
        earlier: &[Field],
        scope: &TypeScope<'db>,
    ) -> Checked<Type> {
        let db = self.db;
        let mut fields = earlier.to_vec();
        let later = members(db, field.parent(db).ok_or(Reported)?)
            .iter()
            .skip_while(|member| **member != field);
        for &property in later.filter(|member| member.header(db).from_parameter) {
            if let Some(written) = &property.header(db).signature.result {
                let scope = TypeScope { decl: property, ..scope.clone() };
                fields.push(Field::new(
                    property.name(db).clone(),
                    self.resolve_value_type(&scope, written)?,
                ));
            }
        }
        let id = StructId::generated((field.name(db), fields.len()));
        Ok(Type::Struct(StructType::new(id, field.name(db).clone(), Name::new("this"), fields)))
    }

    fn add_field(
        &mut self,
        shape: &mut Shape<'db>,
        fields: &mut Vec<Field>,
        decl: Decl<'db>,
        level: usize,
    ) -> Checked<()> {
        let db = self.db;
        let name = decl.name(self.db);
        let header = decl.header(self.db);
        let scope = TypeScope::of(db, decl, shape.args[level].clone());
        let written = header
            .signature
            .result
            .as_ref()
            .filter(|ty| !ty.is_nested_list() || decl.body(db).initializer().is_none())
            .map(|ty| self.resolve_value_type(&scope, ty))
            .transpose()?;
        let bare = name.trim_start_matches('#');
        let twin = if bare == name { joined(["#", bare]) } else { Name::new(bare) };
        if let Some(&at) = shape.positions.get(name).or(shape.positions.get(twin.as_str())) {
            let field = &fields[at as usize];
            let info = &mut shape.fields[at as usize];
            if info.decl.name(db) != name
                || name.starts_with('#')
                || info.decl.parent(db) == decl.parent(db)
            {
                return self.fail(decl.origin(), ClassFault::TwoFields { name: bare.into() });
            }
            if written.is_some_and(|ty| ty != field.ty) {
                return self.fail(
                    decl.origin(),
                    ClassFault::RetypedField { name: name.clone(), inherited: field.ty.clone() },
                );
            }
            info.decl = decl;
            info.readonly = header.readonly;
            return Ok(());
        }
        let leaf =
            header.signature.result.as_ref().map(|ty| self.leaf(&scope, ty)).unwrap_or_default();
        let mut info = FieldInfo { decl, leaf, readonly: header.readonly, open: None };
        let ty = match (written, decl.body(db).initializer()) {
            (Some(ty), Some(value)) if matches!(&ty, Type::Array(list) if list.length.is_none()) => {
                self.initial_value(scope, value, Some(&ty), Purpose::FieldType)?.ty
            }
            (Some(Type::F32), _) if info.leaf == Leaf::Number => {
                info.open = Some(decl);
                Type::Scalar(fact(db, decl).kind.lane())
            }
            (Some(ty), _) => ty,
            (None, Some(value)) => {
                let reads_this =
                    decl.body(db).exprs.values().any(|expr| expr.kind == ExprKind::This);
                let this = reads_this
                    .then(|| self.initialised_before(decl, fields, &scope))
                    .transpose()?;
                let initial = self.initial_value(
                    TypeScope { this, ..scope },
                    value,
                    None,
                    Purpose::FieldType,
                )?;
                if initial.number.is_some() && !header.from_parameter {
                    info.open = Some(decl);
                    Type::Scalar(fact(db, decl).kind.lane())
                } else {
                    info.leaf = initial.leaf;
                    initial.ty
                }
            }
            (None, None) => {
                return self.fail(decl.origin(), ClassFault::UntypedField { name: name.clone() });
            }
        };
        let nested_unsized =
            matches!(ty, Type::Struct(_)) && ty.contents().contains(Contents::UNSIZED);
        if ty.contents().contains(Contents::HANDLE) || nested_unsized {
            self.report(decl.origin(), ClassFault::BadField { ty });
            return Err(Reported);
        }
        shape.positions.insert(name.clone(), fields.len() as u32);
        shape.fields.push(info);
        fields.push(Field::new(bare, ty));
        Ok(())
    }
}
