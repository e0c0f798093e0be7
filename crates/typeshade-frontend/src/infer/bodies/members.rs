//! Fields, lanes, elements, accessors and statics (Rules 8.11 to 8.15).

use typeshade_diagnostics::Origin;
use typeshade_ir::{Name, Type};

use super::inference::Inference;
use super::names::Named;
use crate::constants::missing_element;
use crate::faults::{Checked, ClassFault, NameFault, OperationFault, Reported, Suggestion};
use crate::resolve::Symbol;
use crate::resolve::predeclared::Predeclared;
use crate::syntax::{self, DeclKind, Visibility};
use crate::typed::{
    Applied, ExprId, ExprKind, FieldInfo, HiddenUse, Lane, Lineage, Member, Number, NumberKind,
    Owner, Spelling, anonymous_of, class_of, is_tuple, leaf_lane,
};

/// What stands before a dot.
#[derive(Clone, Copy)]
pub enum Receiver<'db> {
    Named(Named<'db>),
    Super,
}

/// An object or a class, and where the search for its members starts.
#[derive(Clone, Copy)]
pub struct Holder<'db> {
    pub class: Applied<'db>,
    pub lineage: &'db Lineage<'db>,
    /// `None` for the class itself.
    pub object: Option<ExprId>,
    pub from_level: u16,
}

impl<'db> Holder<'db> {
    /// The nearest member with a name. For an accessor it is either half.
    fn nearest(&self, name: &str) -> Option<Member<'db>> {
        self.lineage.find(name, self.object.is_none(), self.from_level).next()
    }

    /// One half of the nearest accessor, which hides both inherited halves (Rule 8.11).
    pub fn half(&self, name: &str, kind: DeclKind) -> Option<Member<'db>> {
        let level = self.nearest(name)?.level;
        self.lineage
            .find(name, self.object.is_none(), level)
            .find(|member| member.level == level && member.kind == kind)
    }

    pub fn owner(&self, member: Member<'db>) -> Owner<'db> {
        Owner { class: self.class, level: member.level }
    }
}

/// The lanes that a swizzle names.
fn swizzle(name: &str, width: u8) -> Option<[u8; 4]> {
    let lanes = |letters: &[u8; 4]| {
        let mut lanes = [0; 4];
        for (slot, letter) in lanes.iter_mut().zip(name.bytes()) {
            *slot = letters[..usize::from(width)].iter().position(|known| *known == letter)? as u8;
        }
        Some(lanes)
    };
    lanes(b"xyzw").or_else(|| lanes(b"rgba")).filter(|_| name.len() <= 4)
}

impl<'db> Inference<'db> {
    /// Reads what stands before a dot. A declared value is read; a class stays a symbol.
    pub fn receiver(&mut self, object: syntax::ExprId) -> Checked<Receiver<'db>> {
        if matches!(self.syntax(object), syntax::ExprKind::Super) {
            return Ok(Receiver::Super);
        }
        Ok(Receiver::Named(match self.named(object)? {
            named @ Named::Symbol(Symbol::Decl(decl)) if decl.kind(self.db) == DeclKind::Class => {
                named
            }
            named @ Named::Predeclared(Predeclared::Console | Predeclared::List(_)) => named,
            named => {
                Named::Value(self.value_of(named, object).and_then(|value| self.present(value))?)
            }
        }))
    }

    /// The class whose members a receiver has, if it is an object, a class or `super`.
    pub fn holder(&mut self, receiver: Receiver<'db>, at: Origin) -> Checked<Option<Holder<'db>>> {
        let (class, object, from_level) = match (receiver, self.frame.owner) {
            (Receiver::Super, Some(owner)) => {
                (owner.class, self.frame.this.map(|this| self.read(this, at)), owner.level + 1)
            }
            (Receiver::Super, None) => return self.fail(at, ClassFault::SuperOutsideClass),
            (Receiver::Named(Named::Symbol(Symbol::Decl(class))), _) => {
                (self.cx.apply(class, Vec::new()), None, 0)
            }
            (Receiver::Named(Named::Value(object)), _)
                if let Some(class) = class_of(self.ty(object)) =>
            {
                (class, Some(object), 0)
            }
            (Receiver::Named(_), _) => return Ok(None),
        };
        Ok(Some(Holder {
            class,
            lineage: self.cx.lineage(class.decl(self.db))?,
            object,
            from_level,
        }))
    }

    /// Finds a member. Whether the code here may see it is for `check` to say.
    pub fn find_member(
        &mut self,
        holder: &Holder<'db>,
        name: &Name,
        called: bool,
        at: Origin,
    ) -> Checked<Member<'db>> {
        let db = self.db;
        let Some(member) = holder.nearest(name) else {
            return Err(self.no_such_member(holder, name, called, at));
        };
        let is_through_super = holder.from_level > 0 && holder.object.is_some();
        if is_through_super
            && (member.kind == DeclKind::Field || member.decl.header(db).function_field)
        {
            return self.fail(at, ClassFault::FieldThroughSuper { name: name.clone() });
        }
        if member.is_static && member.level > 0 && name.starts_with('#') {
            let class = holder.class.decl(db).name(db).clone();
            return self.fail(at, ClassFault::PrivateStaticOfBase { class, name: name.clone() });
        }
        self.note_use(member, holder.class, at);
        Ok(member)
    }

    pub fn note_use(&mut self, member: Member<'db>, class: Applied<'db>, origin: Origin) {
        if member.visibility != Visibility::Public {
            self.answer.hidden_uses.push(HiddenUse {
                member,
                class,
                user: self.frame.types.decl,
                origin,
            });
        }
    }

    fn no_such_member(
        &mut self,
        holder: &Holder<'db>,
        name: &Name,
        called: bool,
        at: Origin,
    ) -> Reported {
        let class = holder.class.decl(self.db).name(self.db).clone();
        let suggestion = Suggestion::of(name, holder.lineage.names());
        let is_on_other_side =
            holder.lineage.find(name, holder.object.is_some(), 0).next().is_some();
        let name = name.clone();
        let fault = match holder.object {
            Some(_) if is_on_other_side => ClassFault::StaticOnObject { class, name },
            None if is_on_other_side => ClassFault::MemberOnClass { class, name },
            _ if holder.from_level > 0 => ClassFault::NotInBase { class, name, suggestion },
            _ => ClassFault::NoSuchMember { class, name, called, suggestion },
        };
        self.cx.report(at, fault)
    }

    /// `receiver.name`, where `name_at` is the name and `at` the whole.
    pub fn member(
        &mut self,
        receiver: Receiver<'db>,
        name: &'db Name,
        name_at: Origin,
        at: Origin,
    ) -> Checked<Named<'db>> {
        match (self.holder(receiver, at)?, receiver) {
            (Some(holder), _) => {
                let member = self.find_member(&holder, name, false, name_at)?;
                self.member_of_class(&holder, member, name, at)
            }
            (None, Receiver::Named(Named::Value(object))) => {
                self.part_named(object, name, name_at, at).map(Named::Value)
            }
            _ => self.fail(at, NameFault::FunctionAsValue),
        }
    }

    pub fn member_of_class(
        &mut self,
        holder: &Holder<'db>,
        member: Member<'db>,
        name: &Name,
        at: Origin,
    ) -> Checked<Named<'db>> {
        match (member.kind, holder.object) {
            (DeclKind::Field, Some(object)) => {
                self.field(object, holder.class, name, at).map(Named::Value)
            }
            (DeclKind::Field, None) => Ok(Named::Symbol(Symbol::Decl(member.decl))),
            (DeclKind::Method, _) => self.fail(at, NameFault::FunctionAsValue),
            _ => self.get(holder, name, at).map(Named::Value),
        }
    }

    pub fn get(&mut self, holder: &Holder<'db>, name: &Name, at: Origin) -> Checked<ExprId> {
        let Some(getter) = holder.half(name, DeclKind::Getter) else {
            return self.fail(at, ClassFault::NoGetter { name: name.clone() });
        };
        let getter = self.member_target(holder, getter)?;
        self.call(getter, &[], &[], at)
    }

    pub fn field(
        &mut self,
        object: ExprId,
        class: Applied<'db>,
        name: &str,
        at: Origin,
    ) -> Checked<ExprId> {
        let position = *self.cx.shape(class)?.positions.get(name).ok_or(Reported)?;
        Ok(self.part(object, position, at))
    }

    /// The type and the lane of a part of a value.
    pub fn part_type(&mut self, whole: &Type, lane: Lane, position: u32) -> (Type, Lane) {
        let ty = whole.part(position).unwrap_or(Type::Void);
        let lane = match (class_of(whole), anonymous_of(whole)) {
            _ if leaf_lane(&ty).is_none() => Lane::Fixed,
            (Some(class), _) => {
                match self.cx.shape(class).map(|shape| &shape.fields[position as usize]) {
                    Ok(FieldInfo { open: Some(decl), .. }) => {
                        Lane::Open(self.unknown_of_declared(*decl))
                    }
                    Ok(field) => self.lane_for(&field.leaf, &ty),
                    Err(Reported) => Lane::Fixed,
                }
            }
            (_, Some(anonymous)) => {
                self.lane_for(&anonymous.fields(self.db)[position as usize].leaf, &ty)
            }
            _ if position > 0 && whole.stack_items().is_some() => Lane::Fixed,
            _ => lane,
        };
        (ty, lane)
    }

    /// A field, lane, column or element at a fixed position.
    pub fn part(&mut self, whole: ExprId, position: u32, at: Origin) -> ExprId {
        let (ty, lane) = self.part_type(&self.ty(whole).clone(), self.tree[whole].lane, position);
        let part = self.derive(ExprKind::Part(whole, position), ty, lane, at);
        self.as_read(part)
    }

    /// A member of something that is no class: lanes, a length, or a field of another struct.
    fn part_named(
        &mut self,
        object: ExprId,
        name: &Name,
        name_at: Origin,
        at: Origin,
    ) -> Checked<ExprId> {
        let object = self.concrete(object)?;
        let ty = self.ty(object).clone();
        let fault = match &ty {
            Type::Vector(width, scalar) => match swizzle(name, *width) {
                Some(lanes) => {
                    let ty = Type::with_lanes(name.len() as u8, *scalar);
                    return Ok(self.derive(ExprKind::Swizzle(object, lanes), ty, Lane::Fixed, at));
                }
                None => {
                    NameFault::NoSuchLanes { width: usize::from(*width), ty, name: name.clone() }
                }
            },
            _ if name == "length" && ty.element().is_some() => return Ok(self.length(object, at)),
            Type::Struct(def) if name == "length" && is_tuple(self.db, &ty) => {
                return Ok(self.whole_number(def.fields.len() as i64, at));
            }
            _ if ty.element().is_some() => NameFault::NoSuchField {
                suggestion: Suggestion::of(name, ["length"]),
                ty,
                name: name.clone(),
            },
            Type::Struct(def) => match def
                .fields
                .iter()
                .position(|field| field.name == name.trim_start_matches('#'))
            {
                Some(position) => return Ok(self.part(object, position as u32, at)),
                None => {
                    let suggestion =
                        Suggestion::of(name, def.fields.iter().map(|field| field.name.as_str()));
                    NameFault::NoSuchField { ty, name: name.clone(), suggestion }
                }
            },
            _ => NameFault::NoMembers { ty, name: name.clone() },
        };
        self.fail(name_at, fault)
    }

    /// The length of an array or a stack, which is a whole value. Code for any length must not be
    /// refused for what it would do with the one that this call passes.
    pub fn length(&mut self, array: ExprId, at: Origin) -> ExprId {
        let is_array = matches!(self.ty(array), Type::Array(_));
        let Some(length) = self
            .ty(array)
            .part_count()
            .filter(|_| is_array && !self.tree.is_written_unsized(array))
        else {
            let lane = self.lane_of_kind(NumberKind::Count);
            return self.add_open(ExprKind::Length(array), Type::U32, lane, at);
        };
        let lane = self.lane_of_kind(NumberKind::Index);
        let node = self.derive(ExprKind::Length(array), Type::I32, lane, at);
        if !self.tree.is_plain_constant(node) {
            return node;
        }
        self.add_number(
            Number { spelling: Spelling::Counted, ..Number::new(length.into(), false) },
            at,
        )
    }

    pub fn index_into(
        &mut self,
        base: ExprId,
        index: syntax::ExprId,
        at: Origin,
    ) -> Checked<ExprId> {
        let ty = self.ty(base).clone();
        if is_tuple(self.db, &ty) {
            let position = self.expr(index, None)?;
            let position = self
                .unplaced(position)
                .and_then(Number::whole)
                .and_then(|whole| u32::try_from(whole).ok());
            return match position.filter(|position| Some(*position) < ty.part_count()) {
                Some(position) => Ok(self.part(base, position, at)),
                None => self.fail(self.origin(index), OperationFault::TupleIndex { ty }),
            };
        }
        if !matches!(ty, Type::Vector(..) | Type::Matrix(..)) && ty.element().is_none() {
            return self.fail(at, OperationFault::CannotIndex { ty });
        }
        self.stop_waiting_for_type(base);
        let position = self.expr(index, None)?;
        if let Some(number) = self.unplaced(position) {
            // Such an index may have no integer type, so its fault cannot wait for `check`.
            if let Some(fault) = missing_element(
                &self.tree,
                base,
                number.whole().map_or(number.value(), |whole| whole as f64),
            ) {
                return self.fail(self.origin(index), fault);
            }
            self.overlook_point(position);
        }
        let position = self.integer(position)?;
        if !matches!(*self.ty(position), Type::I32 | Type::U32) {
            return Err(self.mismatch(position, &Type::I32));
        }
        Ok(self.element(base, position, at))
    }

    pub fn element(&mut self, base: ExprId, position: ExprId, at: Origin) -> ExprId {
        let ty = self.ty(base).element().cloned().or(self.ty(base).part(0)).unwrap_or(Type::Void);
        let element = self.derive(ExprKind::Index(base, position), ty, self.tree[base].lane, at);
        self.as_read(element)
    }

    /// An object of an heir where its base is expected: a copy of the base's fields. Refused where
    /// the heir would answer a call differently, since dispatch is static (Rule 8.9).
    pub fn upcast(&mut self, object: ExprId, wanted: &Type) -> Option<Checked<ExprId>> {
        let db = self.db;
        let at = self.tree[object].origin;
        let heir = class_of(self.ty(object))?;
        let base = class_of(wanted)?;
        let lineage = self.cx.lineage(heir.decl(db)).ok()?;
        let inherited = self.cx.lineage(base.decl(db)).ok()?;
        let from = self.cx.shape(heir).ok()?;
        let fields = self.cx.shape(base).ok()?.fields.iter();
        let positions: Vec<u32> = fields
            .map(|field| from.positions.get(field.decl.name(db)).copied())
            .collect::<Option<_>>()?;
        if !lineage.includes(base.decl(db))
            || !positions.iter().zip(wanted.parts()).all(|(at, ty)| from.ty.part(*at) == Some(ty))
        {
            return None;
        }
        let nearest = |lineage: &Lineage<'db>, name| {
            let mut members = lineage.find(name, false, 0);
            members
                .find(|member| !matches!(member.kind, DeclKind::Field | DeclKind::Constructor))
                .map(|member| member.decl)
        };
        if let Some(name) = inherited
            .names()
            .into_iter()
            .find(|name| nearest(lineage, name) != nearest(inherited, name))
        {
            let fault = ClassFault::OverrideWouldBeLost {
                heir: from.ty.clone(),
                base: wanted.clone(),
                name: name.into(),
            };
            return Some(self.fail(at, fault));
        }
        let parts = self.parts_of(object, positions);
        Some(Ok(self.construct(wanted.clone(), &parts, at)))
    }
}
