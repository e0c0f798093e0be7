//! Resolves written types (Rules 4.1 to 4.8).

use typeshade_diagnostics::{Code, Origin};
use typeshade_ir::layout::Rules;
use typeshade_ir::{Contents, Name, Type, with_stack};

use crate::faults::{Checked, HostType, Reported, Suggestion, TypeFault};
use crate::infer::context::{Answer, Context, circular};
use crate::infer::type_scope::{TypeScope, bind};
use crate::resolve::{Lookup, Space, Symbol, member_of, predeclared, qualified_name};
use crate::syntax::{Decl, DeclKind, TypeKind, TypeRef};
use crate::typed::{AnonymousField, Applied, Defined, Leaf, TypeArgs, object_type, tuple_type};
use crate::{Db, limits};

/// The most declarations that are searched for a type with a similar name.
const SUGGESTED_DECLARATIONS: usize = 2000;

/// The target of an alias. A query, so that a chain of aliases is followed once.
#[salsa::tracked(cycle_result = circular_alias)]
fn alias_target<'db>(db: &'db dyn Db, alias: Applied<'db>) -> Answer<Type> {
    let mut cx = Context::new(db);
    let signature = &alias.decl(db).header(db).signature;
    let scope = TypeScope::of(db, alias.decl(db), bind(&signature.type_params, alias.args(db)));
    let target = signature
        .result
        .as_ref()
        .ok_or(Reported)
        .and_then(|target| with_stack(|| cx.resolve_type(&scope, target)));
    cx.answer(target)
}

fn circular_alias<'db>(db: &'db dyn Db, _: salsa::Id, alias: Applied<'db>) -> Answer<Type> {
    Answer::circular(circular(db, Code::UnknownType, alias.decl(db)))
}

impl<'db> Context<'db> {
    pub fn apply(&self, decl: Decl<'db>, args: Vec<Type>) -> Applied<'db> {
        Applied::new(self.db, decl, args)
    }

    /// What a possibly qualified name means.
    pub fn lookup_path(
        &self,
        scope: &TypeScope<'db>,
        path: &[Name],
        name: &Name,
        space: Space,
    ) -> Lookup<'db> {
        let mut segments = path.iter().map(|segment| (segment, Space::Type)).chain([(name, space)]);
        let (first, space) = segments.next()?;
        segments.try_fold(
            scope.names.lookup(self.db, scope.decl, first, space)?,
            |found, (name, space)| match found {
                Ok(container) => member_of(self.db, container, name, space),
                Err(reported) => Some(Err(reported)),
            },
        )
    }

    /// Follows aliases of a written type, without resolving it.
    pub fn unalias<'t>(
        &mut self,
        scope: &TypeScope<'db>,
        mut ty: &'t TypeRef,
    ) -> Option<(TypeScope<'db>, &'t TypeRef)>
    where
        'db: 't,
    {
        if !scope.names.has_aliases {
            return None;
        }
        let mut inner: Option<TypeScope<'db>> = None;
        for _ in 0..limits::TYPE_DEPTH {
            let current = inner.as_ref().unwrap_or(scope);
            let TypeKind::Named(path, name, args) = &ty.kind else { break };
            let Some(Ok(Symbol::Decl(alias))) = self.lookup_path(current, path, name, Space::Type)
            else {
                break;
            };
            if alias.kind(self.db) != DeclKind::Alias || current.arg(name).is_some() {
                break;
            }
            let signature = &alias.header(self.db).signature;
            let mark = self.findings.len();
            let args: Vec<_> =
                args.iter().map_while(|arg| self.resolve_type(current, arg).ok()).collect();
            self.findings.truncate(mark);
            ty = signature.result.as_ref()?;
            inner = Some(TypeScope::of(self.db, alias, bind(&signature.type_params, &args)));
        }
        Some((inner?, ty))
    }

    /// Resolves a type that a value can have.
    pub fn resolve_value_type(
        &mut self,
        scope: &TypeScope<'db>,
        written: &TypeRef,
    ) -> Checked<Type> {
        match self.resolve_type(scope, written)? {
            Type::Void => self.fail(scope.decl.at(written.node), TypeFault::VoidValue),
            ty => Ok(ty),
        }
    }

    pub fn resolve_type(&mut self, scope: &TypeScope<'db>, written: &TypeRef) -> Checked<Type> {
        let at = scope.decl.at(written.node);
        let refuse = |cx: &mut Self, kind: HostType| cx.fail(at, TypeFault::OfTheHost { kind });
        match &written.kind {
            TypeKind::Named(path, name, args) => self.named_type(scope, path, name, args, at),
            TypeKind::Void => Ok(Type::Void),
            TypeKind::This => {
                scope.this.clone().map_or_else(|| refuse(self, HostType::ThisOutsideMethod), Ok)
            }
            TypeKind::Number(number) => Ok(if number.float { Type::F32 } else { Type::I32 }),
            TypeKind::Bool(_) => Ok(Type::BOOL),
            TypeKind::AnyNumber => Ok(Type::F32),
            TypeKind::Text(_) => Ok(Type::I32),
            TypeKind::Absent => refuse(self, HostType::Absent),
            TypeKind::Readonly(inner) => self.resolve_type(scope, inner),
            TypeKind::Unsized(element) => {
                let element = self.resolve_element_type(scope, element)?;
                self.array_type(element, None, at)
            }
            TypeKind::Tuple(parts) if parts.is_empty() => refuse(self, HostType::EmptyTuple),
            TypeKind::Tuple(parts) => match self.common_type(scope, parts.iter())? {
                Some(element) => self.array_type(element, Some(parts.len() as u32), at),
                None => {
                    let elements = parts
                        .iter()
                        .map(|part| self.field_type(scope, part))
                        .collect::<Checked<Vec<_>>>()?;
                    self.within_limits(tuple_type(self.db, elements), at)
                }
            },
            TypeKind::Union(parts) => {
                let is_absent =
                    |part: &&TypeRef| matches!(part.kind, TypeKind::Absent | TypeKind::Void);
                match self.common_type(scope, parts.iter().filter(|part| !is_absent(part)))? {
                    Some(ty)
                        if !parts.iter().any(|part| is_absent(&part)) || ty.payload().is_some() =>
                    {
                        Ok(ty)
                    }
                    Some(ty) if ty.is_value() => self.within_limits(Type::optional(ty), at),
                    Some(_) => refuse(self, HostType::OptionalList),
                    None => refuse(self, HostType::MixedUnion),
                }
            }
            TypeKind::Intersection(parts) => {
                let carriers: Vec<_> =
                    parts.iter().filter(|part| !self.is_brand(scope, part)).collect();
                match carriers[..] {
                    [carrier] => self.resolve_type(scope, carrier),
                    _ => refuse(self, HostType::Intersection),
                }
            }
            TypeKind::Function(..) => refuse(self, HostType::Function),
            TypeKind::Object(fields) => {
                let field = |(name, written): &(Name, TypeRef)| {
                    self.field_type(scope, written).map(|(ty, leaf)| AnonymousField {
                        name: name.clone(),
                        ty,
                        leaf,
                    })
                };
                let fields = fields.iter().map(field).collect::<Checked<_>>()?;
                self.within_limits(object_type(self.db, fields), at)
            }
            TypeKind::Refused(kind) => refuse(self, *kind),
        }
    }

    fn field_type(&mut self, scope: &TypeScope<'db>, written: &TypeRef) -> Checked<(Type, Leaf)> {
        Ok((self.resolve_value_type(scope, written)?, self.leaf(scope, written)))
    }

    /// Whether a part of an intersection is only a brand (Rule 4.3).
    fn is_brand(&self, scope: &TypeScope<'db>, part: &TypeRef) -> bool {
        let marks = |name: &Name| name.starts_with('_');
        match &part.kind {
            TypeKind::Object(_) => true,
            TypeKind::Named(path, name, _) => {
                match self.lookup_path(scope, path, name, Space::Type) {
                    Some(Ok(Symbol::Decl(decl))) if decl.kind(self.db) == DeclKind::Interface => {
                        let members = crate::syntax::members(self.db, decl).iter();
                        members
                            .map(|member| member.name(self.db))
                            .all(|name| name.is_empty() || marks(name))
                    }
                    _ => false,
                }
            }
            _ => false,
        }
    }

    fn common_type<'t>(
        &mut self,
        scope: &TypeScope<'db>,
        parts: impl Iterator<Item = &'t TypeRef>,
    ) -> Checked<Option<Type>> {
        let kind = |part| {
            self.field_type(scope, part).map(|(ty, leaf)| (ty, matches!(leaf, Leaf::Choice(_))))
        };
        let kinds: Vec<_> = parts.map(kind).collect::<Checked<_>>()?;
        Ok(kinds
            .first()
            .filter(|first| kinds.iter().all(|kind| kind == *first))
            .map(|(ty, _)| ty.clone()))
    }

    pub fn array_type(&mut self, element: Type, length: Option<u32>, at: Origin) -> Checked<Type> {
        if element.contents().intersects(Contents::UNSIZED | Contents::HANDLE) {
            return self.fail(at, TypeFault::BadElement { element });
        }
        self.within_limits(Type::array(element, length), at)
    }

    pub fn within_limits(&mut self, ty: Type, at: Origin) -> Checked<Type> {
        if ty.depth() > limits::TYPE_DEPTH {
            self.fail(at, TypeFault::TooDeep)
        } else if ty.layout(Rules::Storage).size > limits::TYPE_BYTES {
            self.fail(at, TypeFault::TooLarge)
        } else if ty.contents().contains(Contents::ATOMIC | Contents::NARROW) {
            self.fail(at, TypeFault::AtomicBesideNarrow)
        } else {
            Ok(ty)
        }
    }

    pub fn check_value_size(&mut self, ty: &Type, at: Origin) -> Checked<()> {
        if limits::fits(ty) {
            Ok(())
        } else {
            self.fail(at, TypeFault::ValueTooLarge { ty: ty.clone() })
        }
    }

    /// The length of an array, written as a number or as the name of a constant.
    pub fn array_length(&mut self, scope: &TypeScope<'db>, written: &TypeRef) -> Checked<u32> {
        let length = match &written.kind {
            TypeKind::Number(number) => Some(number.value()),
            TypeKind::Named(path, name, _) => {
                match scope.lengths.iter().rev().find(|(known, _)| known == name) {
                    Some((_, length)) => Some(*length),
                    // A type in a function is resolved apart from its body, whose locals still hide names.
                    None if scope.decl.parent(self.db).is_some_and(|outer| {
                        outer.kind(self.db) == DeclKind::Function
                            && outer.body(self.db).locals.values().any(|local| local.name == *name)
                    }) =>
                    {
                        return self.fail(scope.decl.at(written.node), TypeFault::LengthFromLocal);
                    }
                    None => match self.lookup_path(scope, path, name, Space::Value).transpose()? {
                        Some(Symbol::Decl(decl))
                            if matches!(
                                decl.kind(self.db),
                                DeclKind::Constant | DeclKind::EnumMember
                            ) =>
                        {
                            self.global(decl)?.number()
                        }
                        None if path.is_empty() && self.is_nothing(scope, name) => {
                            let constants = scope.names.decls.iter().take(SUGGESTED_DECLARATIONS);
                            let constants =
                                constants.filter(|it| it.kind(self.db) == DeclKind::Constant);
                            let suggestion =
                                Suggestion::of(name, constants.map(|it| it.name(self.db).as_str()));
                            let fault =
                                TypeFault::UndeclaredLength { name: name.clone(), suggestion };
                            return self.fail(scope.decl.at(written.node), fault);
                        }
                        None => self
                            .static_field(scope, path, name)
                            .map(|field| self.global(field))
                            .transpose()?
                            .and_then(Defined::number),
                        _ => None,
                    },
                }
            }
            _ => None,
        };
        self.checked_length(length, scope.decl.at(written.node))
    }

    /// Whether a name that is no value of the file is no type or local either.
    fn is_nothing(&mut self, scope: &TypeScope<'db>, name: &Name) -> bool {
        !predeclared::is_type(name)
            && scope.arg(name).is_none()
            && self.lookup_path(scope, &[], name, Space::Type).is_none()
            && !scope.decl.body(self.db).locals.values().any(|local| local.name == *name)
    }

    /// The field that `typeof Class.name` names.
    pub fn static_field(
        &mut self,
        scope: &TypeScope<'db>,
        path: &[Name],
        name: &Name,
    ) -> Option<Decl<'db>> {
        let (class, namespaces) = path.split_last()?;
        let Ok(Symbol::Decl(class)) = self.lookup_path(scope, namespaces, class, Space::Type)?
        else {
            return None;
        };
        let member = self.lineage(class).ok()?.find(name, true, 0).next()?;
        (member.kind == DeclKind::Field).then_some(member.decl)
    }

    pub fn checked_length(&mut self, length: Option<f64>, at: Origin) -> Checked<u32> {
        match length {
            Some(length) if length >= 1.0 && length.fract() == 0.0 => Ok(length as u32),
            _ => self.fail(at, TypeFault::BadLength),
        }
    }

    /// Resolves written type arguments, and fills in the defaults of those left out.
    pub fn type_arguments(
        &mut self,
        scope: &TypeScope<'db>,
        of: Decl<'db>,
        written: &[TypeRef],
        at: Origin,
    ) -> Checked<Vec<Type>> {
        let params = &of.header(self.db).signature.type_params;
        let mut args = Vec::with_capacity(params.len());
        for (position, param) in params.iter().enumerate() {
            args.push(match (written.get(position), &param.default) {
                (Some(arg), _) => self.resolve_value_type(scope, arg)?,
                (None, Some(default)) => self.default_argument(of, bind(params, &args), default)?,
                (None, None) => break,
            });
        }
        if args.len() != params.len() || written.len() > params.len() {
            return self.fail(
                at,
                TypeFault::ArgumentCount {
                    name: of.name(self.db).clone(),
                    wanted: params.len(),
                    given: written.len(),
                },
            );
        }
        Ok(args)
    }

    /// A default may name its own declaration, so it is followed only so far.
    fn default_argument(
        &mut self,
        of: Decl<'db>,
        earlier: TypeArgs,
        default: &TypeRef,
    ) -> Checked<Type> {
        let generic = |cx: &Self, scope: &TypeScope<'db>| match &default.kind {
            TypeKind::Named(path, name, args) if args.is_empty() => {
                match cx.lookup_path(scope, path, name, Space::Type) {
                    Some(Ok(Symbol::Decl(decl))) => {
                        !decl.header(cx.db).signature.type_params.is_empty()
                    }
                    _ => false,
                }
            }
            _ => true,
        };
        let scope = TypeScope::of(self.db, of, earlier);
        if generic(self, &scope) {
            return self.fail(of.at(default.node), TypeFault::GenericDefault);
        }
        self.resolve_value_type(&scope, default)
    }

    fn named_type(
        &mut self,
        scope: &TypeScope<'db>,
        path: &[Name],
        name: &Name,
        args: &[TypeRef],
        at: Origin,
    ) -> Checked<Type> {
        if let Some(ty) = scope.arg(name).filter(|_| path.is_empty()) {
            return Ok(ty.clone());
        }
        let decl = match self.lookup_path(scope, path, name, Space::Type).transpose()? {
            Some(Symbol::Decl(decl)) if decl.kind(self.db) != DeclKind::Namespace => decl,
            Some(_) => {
                return self.fail(at, TypeFault::Namespace { name: name.clone() });
            }
            None if path.is_empty()
                && (!scope.names.has_namespaces() || predeclared::is_type(name)) =>
            {
                return self.predeclared_type(scope, name, args, at);
            }
            None if path.is_empty() => match scope.names.nested_classes(self.db, name)[..] {
                [] => return self.predeclared_type(scope, name, args, at),
                [class] => class,
                [first, second, ..] => {
                    let [first, second] =
                        [first, second].map(|class| qualified_name(self.db, class, '.'));
                    return self
                        .fail(at, TypeFault::Ambiguous { name: name.clone(), first, second });
                }
            },
            None => match self.lookup_path(scope, path, name, Space::Value) {
                Some(Ok(Symbol::Decl(member))) if member.kind(self.db) == DeclKind::EnumMember => {
                    return Ok(Type::I32);
                }
                _ => return self.unknown_type(scope, name, at),
            },
        };
        if decl.kind(self.db) == DeclKind::Enum {
            return Ok(Type::I32);
        }
        let args = self.type_arguments(scope, decl, args, at)?;
        self.declared_type(decl, args, at)
    }

    /// The type that a class, interface or alias makes of its arguments.
    pub fn declared_type(&mut self, decl: Decl<'db>, args: Vec<Type>, at: Origin) -> Checked<Type> {
        if args.iter().any(|arg| arg.depth() >= limits::TYPE_DEPTH) {
            return self.fail(at, TypeFault::EverLarger { name: decl.name(self.db).clone() });
        }
        let applied = self.apply(decl, args);
        match decl.kind(self.db) {
            DeclKind::Alias => self.adopt(alias_target(self.db, applied)).cloned(),
            _ => Ok(self.shape(applied)?.ty.clone()),
        }
    }

    pub fn unknown_type<T>(
        &mut self,
        scope: &TypeScope<'db>,
        name: &str,
        at: Origin,
    ) -> Checked<T> {
        let types = scope.names.decls.iter().take(SUGGESTED_DECLARATIONS).filter(|decl| {
            matches!(
                decl.kind(self.db),
                DeclKind::Class
                    | DeclKind::Interface
                    | DeclKind::Alias
                    | DeclKind::Enum
                    | DeclKind::Import
            )
        });
        let known = types.map(|decl| decl.name(self.db).as_str()).chain(predeclared::TYPE_NAMES);
        let suggestion = Suggestion::of(name, known);
        self.fail(at, TypeFault::Undeclared { name: name.into(), suggestion })
    }
}
