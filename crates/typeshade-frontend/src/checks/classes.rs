//! The rules that a class's members must keep among themselves (Rules 8.12 and 8.16).

use typeshade_diagnostics::Code;

use crate::classes::{Lineage, Member};
use crate::context::{Checked, Context};
use crate::scope::Space;
use crate::syntax::{Code as Text, Decl, DeclKind, TypeKind, members};
use crate::types::TypeScope;

fn is_accessor(kind: DeclKind) -> bool {
    matches!(kind, DeclKind::Getter | DeclKind::Setter)
}

impl<'db> Context<'db> {
    pub fn check_class(&mut self, class: Decl<'db>) -> Checked<()> {
        let (db, header) = (self.db, class.header(self.db));
        let lineage = self.lineage(class)?;
        let scope = TypeScope::of(db, class, Vec::new());
        for contract in header.links.iter().flat_map(|links| &links.implements) {
            if let TypeKind::Named(path, name, _) = &contract.kind
                && self.lookup_path(&scope, path, name, Space::Type).is_none()
            {
                _ = self.unknown_type::<()>(&scope, name, class.at(contract.node));
            }
        }
        for &member in members(db, class) {
            self.check_member(class, member, lineage);
        }
        let nearest =
            lineage.names().into_iter().filter_map(|name| lineage.find(name, false, 0).next());
        let unimplemented = nearest.filter(|member| {
            member.level > 0 && member.kind != DeclKind::Field && member.decl.header(db).is_abstract
        });
        if let Some(missing) = unimplemented.into_iter().next().filter(|_| !header.is_abstract) {
            let message =
                format!("`{}` does not implement `{}`", class.name(db), missing.decl.name(db));
            self.report(
                Code::ClassMember,
                class.origin(),
                message,
                "give it a body, or make the class `abstract`",
            );
        }
        if header.signature.type_params.is_empty() {
            self.shape(self.apply(class, Vec::new()))?;
        }
        Ok(())
    }

    fn check_member(&mut self, class: Decl<'db>, decl: Decl<'db>, lineage: &Lineage<'db>) {
        let (db, header, name, kind) =
            (self.db, decl.header(self.db), decl.name(self.db), decl.kind(self.db));
        let known = ["builtin", "location", "interpolate", "invariant", "blend_src"];
        for decorator in header
            .decorators
            .iter()
            .filter(|decorator| !header.is_static && !known.contains(&decorator.name.as_str()))
        {
            let code = if decorator.name == "align" { Code::StructShape } else { Code::Decorator };
            self.report(
                code,
                decl.at(decorator.node),
                format!("`@{}` does not apply to a field", decorator.name),
                "remove it; layout follows from the types",
            );
        }
        let alike = lineage.find(name, header.is_static, 0);
        let earlier = alike.clone().take_while(|other| other.decl != decl);
        let overridden = alike.clone().find(|other| other.level > 0);
        let changes_kind = |base: &Member<'db>| {
            let was = base.decl.header(db);
            match (base.kind, kind) {
                (DeclKind::Method, DeclKind::Method) => {
                    was.function_field && !header.function_field
                }
                (from, DeclKind::Field) if is_accessor(from) => !was.is_abstract,
                (from, to) => from != to && !(is_accessor(from) && is_accessor(to)),
            }
        };
        let clashes = |other: Member<'db>| {
            !(is_accessor(kind) && is_accessor(other.kind) && other.kind != kind
                || kind == DeclKind::Field && other.kind == kind && !header.is_static)
        };
        let (fault, remedy) = if earlier.into_iter().any(clashes) {
            ("is declared twice", "rename or remove one")
        } else if overridden.is_some_and(|base| changes_kind(&base)) {
            (
                "is a different kind of member in the base class",
                "override a method with a method, and an accessor with an accessor",
            )
        } else if overridden.is_some() && name.starts_with('#') && kind != DeclKind::Field {
            ("is also a private member of the base class", "rename one")
        } else if header.is_abstract
            && (decl.body(db).code != Text::Absent || !class.header(db).is_abstract)
        {
            (
                "is abstract, so it has no body and its class is abstract too",
                "remove `abstract`, or the body",
            )
        } else {
            return;
        };
        self.report(Code::ClassMember, decl.origin(), format!("`{name}` {fault}"), remedy);
    }
}
