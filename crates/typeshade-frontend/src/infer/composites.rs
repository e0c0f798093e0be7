//! Array and object literals, and JavaScript's ways to make a list (Rule 7.2, rows 8 and 9).

use typeshade_diagnostics::{Code, Origin};
use typeshade_ir::{self as ir, ExprId, Literal, Name, Scalar, StmtKind, Type};

use super::{Access, ArrayMethod, Infer, Operand, Typed};
use crate::checks::copies::is_object;
use crate::context::{Checked, Reported};
use crate::scope::{Space, Symbol, file_scope, imported_file};
use crate::suggest;
use crate::syntax::{self, Call, DeclKind, ExprKind, Property, Visibility};

/// The longest repetition of one value that is spelled out instead of looped.
const SPELLED_OUT: u32 = 16;

impl<'db> Infer<'db> {
    pub(super) fn construct(&mut self, ty: Type, parts: &[Typed], at: Origin) -> Typed {
        let id =
            self.f.add(ir::ExprKind::Construct(parts.iter().map(|part| part.id).collect()), ty, at);
        Typed { constant: parts.iter().all(|part| part.constant), ..Typed::plain(id) }
    }

    /// The parts of a struct or sized array at the given positions, evaluating it once.
    pub(super) fn parts_of(
        &mut self,
        whole: Typed,
        positions: impl IntoIterator<Item = u32>,
    ) -> Vec<Typed> {
        let (mut next, again) = self.shared(whole.id);
        let constant = whole.constant && self.f.root(next).is_some();
        let part = |position| {
            let base = std::mem::replace(&mut next, self.f.duplicate(again));
            Typed { constant, ..Typed::plain(self.f.part(base, position)) }
        };
        positions.into_iter().map(part).collect()
    }

    /// The elements of the operand of `...`.
    pub(super) fn spread(&mut self, operand: syntax::ExprId) -> Checked<Vec<Typed>> {
        let list = self.typed(operand)?;
        match self.ty(list.id).part_count().filter(|_| !matches!(self.ty(list.id), Type::Struct(_)))
        {
            Some(length) => Ok(self.parts_of(list, 0..length)),
            None => self.fail(
                Code::HostStatement,
                self.origin(operand),
                "only a sized array can be spread here",
                "list the elements",
            ),
        }
    }

    pub(super) fn array_literal(
        &mut self,
        elements: &[syntax::ExprId],
        hint: Option<&Type>,
        at: Origin,
    ) -> Checked<Typed> {
        let wanted = if let Some(Type::Array(array)) = hint { Some(array) } else { None };
        let mut element = wanted.map(|array| array.element.clone());
        let mut operands = Vec::with_capacity(elements.len());
        for &written in elements {
            if let ExprKind::Spread(list) = self.syntax(written) {
                let parts = self.spread(*list)?;
                element = element.or(parts.first().map(|first| self.ty(first.id).clone()));
                operands.extend(parts.into_iter().map(Operand::Typed));
                continue;
            }
            let operand = self.expr(written, element.as_ref())?;
            if let (None, Operand::Typed(Typed { id, open: None, .. })) = (&element, operand) {
                element = Some(self.ty(id).clone());
            }
            operands.push(operand);
        }
        if let Some(array) = wanted.filter(|array| array.length.is_none() && operands.is_empty()) {
            return self.made_array(array.element.clone(), &[], at);
        }
        if let Some(length) = wanted
            .and_then(|array| array.length)
            .filter(|length| *length as usize != operands.len())
        {
            return self.fail(
                Code::Arity,
                at,
                format!("the list has {} elements, but its type has {length}", operands.len()),
                "make the two agree",
            );
        }
        let parts: Vec<_> = match &element {
            Some(ty) => operands
                .iter()
                .map(|operand| self.coerce_declared(*operand, ty))
                .collect::<Checked<_>>()?,
            None if operands.is_empty() => {
                return self.fail(
                    Code::Arity,
                    at,
                    "an array needs at least one element",
                    "write `array<T, N>()` for zeros",
                );
            }
            None => operands
                .iter()
                .map(|operand| self.coerce(*operand, &Type::F32))
                .collect::<Checked<_>>()?,
        };
        let element = element.unwrap_or(Type::F32);
        if !element.is_value() {
            return self.fail(
                Code::Unsupported,
                at,
                format!("a list cannot hold `{element}`"),
                "use each one by its name",
            );
        }
        let ty = self.cx.array_type(element, Some(parts.len() as u32), at)?;
        Ok(self.construct(ty, &parts, at))
    }

    /// An unsized array that a kernel function makes and returns (Rule 8.23).
    fn made_array(&mut self, element: Type, parts: &[Typed], at: Origin) -> Checked<Typed> {
        let made_before = self.f.locals.iter().any(|(id, local)| {
            matches!(&local.ty, Type::Array(array) if array.length.is_none())
                && !self.f.params.contains(&id)
        });
        if !self.at_kernel_top || self.initializer != Some(at) || made_before {
            let remedy = "give it a constant length; only a kernel function can make one such array, in a top-level `const`";
            return self.fail(
                Code::Unsupported,
                at,
                "the length of the array is not known at compile time",
                remedy,
            );
        }
        let ty = self.cx.array_type(element, None, at)?;
        Ok(Typed { constant: false, ..self.construct(ty, parts, at) })
    }

    /// For `new Array(n)` and the typed arrays, the lane type that the name fixes.
    pub(super) fn list_kind(&self, call: &Call) -> Option<Option<Scalar>> {
        let ExprKind::Name(name) = self.syntax(call.callee) else { return None };
        let lane = match name.as_str() {
            "Array" => None,
            "Float32Array" => Some(Scalar::F32),
            "Float64Array" => Some(Scalar::F64),
            "Int32Array" => Some(Scalar::I32),
            "Uint32Array" => Some(Scalar::U32),
            _ => return None,
        };
        self.frame
            .types
            .names
            .lookup(self.db, self.frame.types.decl, name, Space::Value)
            .is_none()
            .then_some(lane)
    }

    /// The `new` of an expression such as `new Float32Array(n)` or `new Array(n).fill(v)`.
    pub(super) fn new_list_call(&self, expr: syntax::ExprId) -> Option<&'db Call> {
        let list = match self.syntax(expr) {
            ExprKind::Call(fill) => match self.syntax(fill.callee) {
                ExprKind::Member(list, ..) => self.syntax(*list),
                _ => return None,
            },
            list => list,
        };
        let ExprKind::New(list) = list else { return None };
        self.list_kind(list).map(|_| list)
    }

    fn length_argument(&mut self, length: syntax::ExprId) -> Checked<Typed> {
        let operand = self.expr(length, Some(&Type::U32))?;
        let count = self.integer(operand)?;
        if self.ty(count.id).scalar().is_some_and(Scalar::is_integer) {
            Ok(count)
        } else {
            Err(self.mismatch(count, &Type::U32))
        }
    }

    fn fixed_length(&mut self, count: Typed) -> Checked<u32> {
        let length = self.constant_literal(count.id).filter(|_| count.constant);
        if self.checks_index(count.id) {
            self.push(StmtKind::Eval(count.id), self.f[count.id].origin);
        }
        self.cx.checked_length(length.map(Literal::to_f64), self.f[count.id].origin)
    }

    /// `new Float32Array(n)`, or `new Array(n).fill(v)`.
    pub(super) fn new_list(
        &mut self,
        list: &'db Call,
        fill: Option<&'db Call>,
        hint: Option<&Type>,
        at: Origin,
    ) -> Checked<Operand> {
        let lane = self.list_kind(list).flatten().map(Type::Scalar);
        let written = list.type_args.first().map(|ty| self.resolve(ty)).transpose()?;
        let element = lane
            .clone()
            .or(written)
            .or(hint.filter(|ty| matches!(ty, Type::Array(_))).and_then(|ty| ty.part(0)));
        let count = match (&list.args[..], &lane) {
            ([only], Some(lane))
                if matches!(self.syntax(*only), ExprKind::Array(_)) && fill.is_none() =>
            {
                return self.expr(*only, Some(&Type::array(lane.clone(), None)));
            }
            ([only], _) => self.length_argument(*only)?,
            _ => {
                return self.fail(
                    Code::Arity,
                    at,
                    "the list needs one length",
                    "write `new Array(4).fill(0.)`",
                );
            }
        };
        // An array that is sized at run time is made to be returned.
        let element = element.or_else(|| {
            self.exit
                .result
                .as_ref()
                .filter(|ty| !count.constant && matches!(ty, Type::Array(_)))?
                .part(0)
        });
        let value = match (fill.map(|fill| &fill.args[..]), &element) {
            (Some([value]), Some(ty)) => self.expr_as(*value, ty)?,
            (Some([value]), None) => self.typed(*value)?,
            (None, Some(Type::Scalar(scalar))) if lane.is_some() => {
                self.literal(Literal::from_bits(*scalar, 0), at)
            }
            _ => {
                return self.fail(
                    Code::Unsupported,
                    at,
                    "the list's elements have no value",
                    "write `new Array(n).fill(value)`",
                );
            }
        };
        let list = if count.constant {
            let length = self.fixed_length(count)?;
            self.repeated(value, length, at)?
        } else {
            let count = self.convert(count, Scalar::U32)?;
            self.made_array(self.ty(value.id).clone(), &[count, value], at)?
        };
        self.gathered.roles.filled.extend(is_object(self.ty(value.id)).then_some(list.id));
        Ok(list.into())
    }

    /// An array of one value.
    pub(super) fn repeated(&mut self, value: Typed, length: u32, at: Origin) -> Checked<Typed> {
        let ty = self.cx.array_type(self.ty(value.id).clone(), Some(length), at)?;
        self.cx.check_value_size(&ty, at)?;
        let known = self.replaceable(value);
        if known.as_ref().is_some_and(|known| !known.any_lane(|lane| lane.bits() != 0)) {
            return Ok(self.construct(ty, &[], at));
        }
        if known.is_some() && (length <= SPELLED_OUT || self.constant_only) {
            let parts: Vec<_> =
                (0..length).map(|_| Typed { id: self.f.duplicate(value.id), ..value }).collect();
            return Ok(self.construct(ty, &parts, at));
        }
        let value = self.fixed("_value", value.id);
        let list = self.f.temporary("_list", ty, true);
        self.push(StmtKind::Let(list, None), at);
        let (place, count) = (self.f.local(list, at), self.f.literal(Literal::U32(length), at));
        self.counted_loop("_i", Literal::U32(0), count, at, |this, counter| {
            let position = this.f.local(counter, at);
            let kind = StmtKind::Assign(this.f.element(place, position, at), None, value);
            this.push(kind, at);
            Ok(())
        })?;
        Ok(Typed::plain(self.f.local(list, at)))
    }

    /// `Array.from({ length: N }, (_, i) => ...)`.
    pub(super) fn array_from(
        &mut self,
        call: &'db Call,
        hint: Option<&Type>,
        at: Origin,
    ) -> Checked<Operand> {
        let shape = call.args.first().map(|first| self.syntax(*first));
        let (Some(ExprKind::Object(shape)), [_, make]) = (shape, &call.args[..]) else {
            return self.fail(
                Code::Unsupported,
                at,
                "`Array.from` can only build a list of a constant length",
                "write `Array.from({ length: 4 }, (_, i) => ...)`",
            );
        };
        let [Property { name: Some(_), value: length, .. }] = &shape[..] else {
            return self.fail(
                Code::Unsupported,
                at,
                "the list has no length",
                "write `{ length: 4 }`",
            );
        };
        let count = self.length_argument(*length)?;
        let length = self.fixed_length(count)?;
        let zeros = self.cx.array_type(Type::I32, Some(length), at)?;
        let zeros = self.construct(zeros, &[], at);
        self.array_method(ArrayMethod::Map, zeros, &[*make], hint, at)
    }

    /// The one struct whose fields are exactly these.
    fn struct_with(&mut self, names: &[&Name], at: Origin) -> Checked<Type> {
        let (db, types) = (self.db, self.frame.types.clone());
        let mut found = Vec::new();
        let imported = types.names.decls.iter().filter(|decl| decl.kind(db) == DeclKind::Import);
        let named = imported.clone().filter_map(|import| {
            match types.names.lookup(db, *import, import.name(db), Space::Type)? {
                Ok(Symbol::Decl(decl)) => Some(decl),
                _ => None,
            }
        });
        let near: Vec<_> = types.names.decls.iter().copied().chain(named).collect();
        let mut files: Vec<_> =
            imported.filter_map(|import| imported_file(db, *import)?.ok()).collect();
        files.dedup();
        // The other structs of imported files only count if this file can name none that fits.
        let far = files.into_iter().flat_map(|file| &file_scope(db, file).decls);
        for (position, &decl) in near.iter().chain(far).enumerate() {
            if position == near.len() && !found.is_empty() {
                break;
            }
            if matches!(decl.kind(db), DeclKind::Class | DeclKind::Interface)
                && decl.header(db).signature.type_params.is_empty()
            {
                let mark = self.cx.findings.len();
                let fits = self.cx.lineage(decl).is_ok_and(|lineage| {
                    names.iter().all(|name| lineage.find(name, false, 0).next().is_some())
                });
                let shape =
                    fits.then(|| self.cx.shape(self.cx.apply(decl, Vec::new())).ok()).flatten();
                self.cx.findings.truncate(mark);
                found.extend(
                    shape
                        .filter(|shape| {
                            shape.fields.len() == names.len() && !found.contains(&shape.ty)
                        })
                        .map(|shape| shape.ty.clone()),
                );
            }
        }
        if found.len() > 1 && types.decl.header(db).stage().is_some() {
            // What an entry returns is not what it is given in a buffer.
            let mark = self.cx.findings.len();
            for &decl in types.names.decls.iter().filter(|decl| decl.header(db).declared) {
                if let Ok(resource) = self.cx.global(decl) {
                    found.retain(|ty| *ty != resource.global.ty);
                }
            }
            self.cx.findings.truncate(mark);
        }
        match &found[..] {
            [only] => Ok(only.clone()),
            [] => self.fail(
                Code::UnknownName,
                at,
                "no struct has exactly these fields",
                "declare an interface for it, and annotate the value",
            ),
            [first, second, ..] => self.fail(
                Code::UnknownName,
                at,
                format!("both `{first}` and `{second}` have these fields"),
                "annotate the value",
            ),
        }
    }

    /// The public fields of a struct, by name and position.
    fn public_fields(&mut self, ty: &Type) -> Checked<Vec<(Name, u32)>> {
        let Type::Struct(def) = ty else { return Ok(Vec::new()) };
        let shape = self.cx.class_of(ty).map(|class| self.cx.shape(class)).transpose()?;
        let is_public = |position: &u32| {
            shape.is_none_or(|shape| {
                shape.fields[*position as usize].decl.header(self.db).visibility
                    == Visibility::Public
            })
        };
        Ok((0..def.fields.len() as u32)
            .filter(is_public)
            .map(|position| (def.fields[position as usize].name.clone(), position))
            .collect())
    }

    pub(super) fn object_literal(
        &mut self,
        properties: &'db [Property],
        hint: Option<&Type>,
        at: Origin,
    ) -> Checked<Typed> {
        let writes = self.gathered.writes;
        let mut spreads = Vec::new();
        for property in properties.iter().filter(|property| property.name.is_none()) {
            let source = self.typed(property.value)?;
            let ty = self.ty(source.id).clone();
            if !matches!(ty, Type::Struct(_)) {
                return self.fail(
                    Code::TypeMismatch,
                    self.at(property.node),
                    format!("`{ty}` has no fields to spread"),
                    "spread a struct",
                );
            }
            spreads.push((source, self.public_fields(&ty)?));
        }
        let ty = match hint {
            Some(ty @ Type::Struct(_)) => ty.clone(),
            _ => {
                let spread = spreads.iter().flat_map(|(_, fields)| fields).map(|(name, _)| name);
                let mut names: Vec<_> = properties
                    .iter()
                    .filter_map(|property| property.name.as_ref())
                    .chain(spread)
                    .collect();
                names.sort_unstable();
                names.dedup();
                match spreads
                    .iter()
                    .find(|(source, _)| self.ty(source.id).part_count() == Some(names.len() as u32))
                {
                    Some((source, _)) => self.ty(source.id).clone(),
                    None => self.struct_with(&names, at)?,
                }
            }
        };
        let fields = self.public_fields(&ty)?;
        if Some(fields.len() as u32) != ty.part_count() || !ty.is_value() {
            return self.fail(
                Code::StructShape,
                at,
                format!("a literal cannot set every field of `{ty}`"),
                "build it with `new`",
            );
        }
        let entries = self.object_entries(properties, spreads, &ty, &fields)?;
        let mut parts: Vec<Option<Typed>> = vec![None; fields.len()];
        let in_order = entries.iter().map(|(position, _)| *position).eq(0..fields.len() as u32);
        let must_order = !in_order
            && (self.gathered.writes != writes
                || entries
                    .iter()
                    .any(|(_, value)| self.f.any_expr(value.id, |expr| expr.kind.is_writing())));
        for (position, value) in entries {
            parts[position as usize] = Some(if must_order {
                Typed::plain(self.fixed(&fields[position as usize].0, value.id))
            } else {
                value
            });
        }
        let missing: Vec<_> = fields
            .iter()
            .filter(|(_, position)| parts[*position as usize].is_none())
            .map(|(name, _)| name.as_str())
            .collect();
        if !missing.is_empty() {
            return self.fail(
                Code::Arity,
                at,
                format!("the literal lacks `{}` of `{ty}`", missing.join("`, `")),
                "give every field a value",
            );
        }
        Ok(self.construct(ty, &parts.into_iter().flatten().collect::<Vec<_>>(), at))
    }

    /// The fields that a literal sets, in the order that it sets them.
    fn object_entries(
        &mut self,
        properties: &'db [Property],
        spreads: Vec<(Typed, Vec<(Name, u32)>)>,
        ty: &Type,
        fields: &[(Name, u32)],
    ) -> Checked<Vec<(u32, Typed)>> {
        let shape = self.cx.class_of(ty).map(|class| self.cx.shape(class)).transpose()?;
        let (mut spreads, mut entries) = (spreads.into_iter(), Vec::with_capacity(fields.len()));
        for property in properties {
            let given: Vec<(Name, Option<Typed>)> = match &property.name {
                Some(name) => vec![(name.clone(), None)],
                None => {
                    let (source, names) = spreads.next().ok_or(Reported)?;
                    let parts = self.parts_of(source, names.iter().map(|(_, position)| *position));
                    names
                        .into_iter()
                        .map(|(name, _)| name)
                        .zip(parts.into_iter().map(Some))
                        .collect()
                }
            };
            for (name, part) in given {
                let position = match shape {
                    Some(shape) => shape.positions.get(&name).copied(),
                    None => fields
                        .iter()
                        .find(|(known, _)| *known == name)
                        .map(|(_, position)| *position),
                };
                let Some((position, wanted)) =
                    position.and_then(|position| Some((position, ty.part(position)?)))
                else {
                    let remedy = suggest::remedy(
                        &name,
                        fields.iter().map(|(name, _)| name.as_str()),
                        "remove it",
                    );
                    return self.fail(
                        Code::UnknownName,
                        self.at(property.node),
                        format!("`{ty}` has no field `{name}`"),
                        remedy,
                    );
                };
                let open = shape.and_then(|shape| shape.fields[position as usize].open);
                let value = part.map_or_else(
                    || self.expr(property.value, Some(&wanted)),
                    |part| Ok(part.into()),
                )?;
                entries.push((position, self.field_value(open, value, &wanted, false)?));
            }
        }
        Ok(entries)
    }

    /// The array that a fold such as `sum` takes.
    pub(super) fn fold_operand(&mut self, list: syntax::ExprId) -> Checked<Typed> {
        let list = self.typed(list)?;
        if matches!(self.ty(list.id), Type::Array(_)) {
            return Ok(list);
        }
        self.fail(
            Code::TypeMismatch,
            self.f[list.id].origin,
            format!("expected an array, found `{}`", self.ty(list.id)),
            "pass an array",
        )
    }

    /// A variable that a generated loop accumulates in.
    pub(super) fn accumulator(
        &mut self,
        name: &str,
        ty: Type,
        first: Option<ExprId>,
        at: Origin,
    ) -> ir::LocalId {
        let local = self.f.temporary(name, ty, true);
        self.variable(local).access = Access::Variable;
        self.push(StmtKind::Let(local, first), at);
        local
    }
}
