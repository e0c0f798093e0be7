//! Object literals (Rule 6.9).

use typeshade_diagnostics::Origin;
use typeshade_ir::{Name, OrderedMap, Type};

use super::coercion::hint_for;
use super::inference::Inference;
use crate::faults::{Checked, OperationFault, Reported, Suggestion};
use crate::resolve::{Space, Symbol, file_scope, imported_file};
use crate::syntax::{Decl, DeclKind, Property, Visibility};
use crate::typed::{AnonymousField, ExprId, ExprKind, Lane, class_of, object_type};

/// A struct that a literal spreads, with the name and position of each field that it gives.
struct Spread {
    source: ExprId,
    fields: Vec<(Name, u32)>,
}

fn last_value<'v, K: PartialEq>(values: &'v mut [(K, ExprId)], key: &K) -> Option<&'v mut ExprId> {
    values.iter_mut().rfind(|(set, _)| set == key).map(|(_, value)| value)
}

impl<'db> Inference<'db> {
    /// The type of a declaration, if it is a struct with exactly these fields.
    fn struct_if_fitting(&mut self, decl: Decl<'db>, names: &[&Name]) -> Option<Type> {
        let db = self.db;
        if !matches!(decl.kind(db), DeclKind::Class | DeclKind::Interface)
            || !decl.header(db).signature.type_params.is_empty()
        {
            return None;
        }
        self.cx.silently(|cx| {
            let lineage = cx.lineage(decl).ok()?;
            names.iter().try_for_each(|name| lineage.find(name, false, 0).next().map(drop))?;
            let shape = cx.shape(cx.apply(decl, Vec::new())).ok()?;
            (shape.fields.len() == names.len()).then(|| shape.ty.clone())
        })
    }

    /// The one declared struct whose fields are exactly these. An entry must not be in doubt.
    fn struct_with(&mut self, names: &[&Name], at: Origin) -> Checked<Option<Type>> {
        let db = self.db;
        let scope = self.frame.types.names;
        let imports = scope.decls.iter().filter(|decl| decl.kind(db) == DeclKind::Import);
        let imported = imports.clone().filter_map(|import| {
            match scope.lookup(db, *import, import.name(db), Space::Type)? {
                Ok(Symbol::Decl(decl)) => Some(decl),
                _ => None,
            }
        });
        let near = scope.decls.iter().copied().chain(imported);
        let mut found: Vec<_> =
            near.filter_map(|decl| self.struct_if_fitting(decl, names)).collect();
        // The other structs of imported files only count if this file can name none that fits.
        if found.is_empty() {
            let mut files: Vec<_> =
                imports.filter_map(|import| imported_file(db, *import)?.ok()).collect();
            files.dedup();
            let far = files.into_iter().flat_map(|file| &file_scope(db, file).decls);
            found.extend(far.filter_map(|decl| self.struct_if_fitting(*decl, names)));
        }
        let differ = |found: &[Type]| found.iter().find(|other| **other != found[0]).cloned();
        if differ(&found).is_some() && self.frame.types.decl.header(db).stage().is_some() {
            // What an entry returns is not what it is given in a buffer.
            for &decl in scope.decls.iter().filter(|decl| decl.header(db).declared) {
                if let Ok(resource) = self.cx.silently(|cx| cx.global(decl)) {
                    found.retain(|ty| *ty != resource.global.ty);
                }
            }
        }
        match (found.first().cloned(), differ(&found)) {
            (Some(first), Some(second)) if self.function.is_entry => {
                self.fail(at, OperationFault::TwoFittingStructs { first, second })
            }
            (only, other) => Ok(only.filter(|_| other.is_none())),
        }
    }

    /// The public fields of a struct, by name and position.
    fn public_fields(&mut self, ty: &Type) -> Checked<Vec<(Name, u32)>> {
        let Type::Struct(def) = ty else { return Ok(Vec::new()) };
        let shape = class_of(ty).map(|class| self.cx.shape(class)).transpose()?;
        let is_public = |position: u32| {
            shape.is_none_or(|shape| {
                shape.fields[position as usize].decl.header(self.db).visibility
                    == Visibility::Public
            })
        };
        let fields = def.fields.iter().zip(0..).filter(|(_, position)| is_public(*position));
        Ok(fields.map(|(field, position)| (field.name.clone(), position)).collect())
    }

    fn spread_struct(&mut self, property: &Property) -> Checked<Spread> {
        let source = self.typed(property.value)?;
        let ty = self.ty(source).clone();
        if !matches!(ty, Type::Struct(_)) {
            return self.fail(self.at(property.node), OperationFault::SpreadOfNoStruct { ty });
        }
        Ok(Spread { source, fields: self.public_fields(&ty)? })
    }

    /// The type of a literal whose position expects none.
    fn literal_type(
        &mut self,
        properties: &[Property],
        spreads: &[Spread],
        at: Origin,
    ) -> Checked<Option<Type>> {
        let spread = spreads.iter().flat_map(|spread| &spread.fields).map(|(name, _)| name);
        let mut names: Vec<_> =
            properties.iter().filter_map(|property| property.name.as_ref()).chain(spread).collect();
        names.sort_unstable();
        names.dedup();
        match spreads
            .iter()
            .find(|spread| self.ty(spread.source).part_count() == Some(names.len() as u32))
        {
            Some(spread) => Ok(Some(self.ty(spread.source).clone())),
            None => self.struct_with(&names, at),
        }
    }

    pub fn object_literal(
        &mut self,
        properties: &'db [Property],
        hint: Option<&Type>,
        at: Origin,
    ) -> Checked<ExprId> {
        let spreads = properties.iter().filter(|property| property.name.is_none());
        let spreads: Vec<_> =
            spreads.map(|property| self.spread_struct(property)).collect::<Checked<_>>()?;
        let ty = match hint {
            Some(ty @ Type::Struct(_)) => ty.clone(),
            _ => match self.literal_type(properties, &spreads, at)? {
                Some(ty) => ty,
                None => return self.anonymous_literal(properties, spreads, at),
            },
        };
        let fields = self.public_fields(&ty)?;
        if Some(fields.len() as u32) != ty.part_count() || !ty.is_value() {
            return self.fail(at, OperationFault::HiddenFields { ty });
        }
        let mut spreads = spreads.into_iter();
        let mut entries = Vec::with_capacity(fields.len());
        for property in properties {
            let name_at = self.at(property.node);
            if let Some(name) = &property.name {
                let value =
                    |this: &mut Self, wanted: Option<&Type>| this.any_expr(property.value, wanted);
                entries.push(self.entry(&ty, name, name_at, value)?);
                continue;
            }
            let spread = spreads.next().ok_or(Reported)?;
            let parts =
                self.parts_of(spread.source, spread.fields.iter().map(|(_, position)| *position));
            for ((name, _), part) in spread.fields.iter().zip(parts) {
                let position = || Some(&fields.iter().find(|(field, _)| field == name)?.1);
                let part =
                    self.spread_over(|| last_value(&mut entries, position()?), part, name_at)?;
                entries.push(self.entry(&ty, name, name_at, |_, _| Ok(part))?);
            }
        }
        for (_, position) in fields.iter().filter(|(_, position)| {
            ty.part(*position).is_some_and(|field| field.payload().is_some())
        }) {
            if entries.iter().all(|(set, _)| set != position) {
                let (field, lane) = self.part_type(&ty, Lane::Fixed, *position);
                let absent = self.absent(at);
                entries.push((*position, self.as_optional(absent, &field, lane)?));
            }
        }
        if entries.iter().map(|(position, _)| *position).eq(0..fields.len() as u32) {
            let parts: Vec<_> = entries.into_iter().map(|(_, value)| value).collect();
            return Ok(self.construct(ty, &parts, at));
        }
        let mut is_set = vec![false; fields.len()];
        entries.iter().for_each(|(position, _)| is_set[*position as usize] = true);
        let names: Vec<_> = fields
            .into_iter()
            .filter(|(_, position)| !is_set[*position as usize])
            .map(|(name, _)| name)
            .collect();
        if !names.is_empty() {
            return self.fail(at, OperationFault::MissingFields { ty, names });
        }
        Ok(self.derive(ExprKind::Object(entries.into()), ty, Lane::Fixed, at))
    }

    /// A literal that no declaration types (Rule 4.11).
    fn anonymous_literal(
        &mut self,
        properties: &[Property],
        spreads: Vec<Spread>,
        at: Origin,
    ) -> Checked<ExprId> {
        let mut spreads = spreads.into_iter();
        let mut values = Vec::new();
        for property in properties {
            match &property.name {
                Some(name) => values.push((name.clone(), self.any_expr(property.value, None)?)),
                None => {
                    for (name, part) in self.spread_fields(spreads.next().ok_or(Reported)?) {
                        let part = self.spread_over(|| last_value(&mut values, &name), part, at)?;
                        values.push((name, part));
                    }
                }
            }
        }
        self.object_of(values, at)
    }

    /// The value of a field after a spread, which leaves out its missing ones (Rule 4.12).
    fn spread_over<'v>(
        &mut self,
        earlier: impl FnOnce() -> Option<&'v mut ExprId>,
        part: ExprId,
        at: Origin,
    ) -> Checked<ExprId> {
        let Some(earlier) = self.ty(part).payload().and_then(|_| earlier()) else {
            return Ok(part);
        };
        let value = self.settle(*earlier)?;
        *earlier = self.share(value);
        self.overlaid(value, part, at)
    }

    fn spread_fields(&mut self, spread: Spread) -> Vec<(Name, ExprId)> {
        let parts =
            self.parts_of(spread.source, spread.fields.iter().map(|(_, position)| *position));
        spread.fields.into_iter().map(|(name, _)| name).zip(parts).collect()
    }

    /// What the rest element of a pattern takes.
    pub fn object_without(
        &mut self,
        source: ExprId,
        is_taken: &dyn Fn(&Name) -> bool,
        at: Origin,
    ) -> Checked<ExprId> {
        let mut fields = self.public_fields(&self.ty(source).clone())?;
        fields.retain(|(name, _)| !is_taken(name));
        let values = self.spread_fields(Spread { source, fields });
        self.object_of(values, at)
    }

    /// Of two values with one name, the later counts.
    fn object_of(&mut self, values: Vec<(Name, ExprId)>, at: Origin) -> Checked<ExprId> {
        let mut fields = OrderedMap::default();
        let mut entries = Vec::with_capacity(values.len());
        for (name, value) in values {
            let (value, ty, leaf) = self.as_field(value)?;
            entries.push((
                fields.insert_full(name.clone(), AnonymousField { name, ty, leaf }).0 as u32,
                value,
            ));
        }
        let ty = self.cx.within_limits(object_type(self.db, fields.into_values().collect()), at)?;
        if ty.part_count() == Some(entries.len() as u32) {
            return Ok(self.construct(
                ty,
                &entries.into_iter().map(|(_, value)| value).collect::<Vec<_>>(),
                at,
            ));
        }
        Ok(self.derive(ExprKind::Object(entries.into()), ty, Lane::Fixed, at))
    }

    /// The position of a field of a struct, and a value that suits it.
    fn entry(
        &mut self,
        ty: &Type,
        name: &Name,
        at: Origin,
        value: impl FnOnce(&mut Self, Option<&Type>) -> Checked<ExprId>,
    ) -> Checked<(u32, ExprId)> {
        let Type::Struct(def) = ty else { return Err(Reported) };
        let shape = class_of(ty).map(|class| self.cx.shape(class)).transpose()?;
        let position = match shape {
            Some(shape) => shape.positions.get(name).map(|position| *position as usize),
            None => def.fields.iter().position(|field| field.name == *name),
        };
        let Some(position) = position else {
            let suggestion =
                Suggestion::of(name, def.fields.iter().map(|field| field.name.as_str()));
            return self.fail(
                at,
                OperationFault::ExtraField { ty: ty.clone(), name: name.clone(), suggestion },
            );
        };
        let (wanted, lane) = self.part_type(ty, Lane::Fixed, position as u32);
        let value = value(self, hint_for(&wanted, lane))?;
        Ok((position as u32, self.coerce_to(value, &wanted, lane)?))
    }
}
