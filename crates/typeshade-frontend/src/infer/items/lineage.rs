//! The chain of classes, mixins and interfaces that a declaration inherits from (Rule 8.9).

use std::rc::Rc;

use typeshade_diagnostics::{Code, Origin};
use typeshade_ir::{Name, with_stack};

use crate::faults::{Checked, ClassFault, Reported};
use crate::infer::context::{Answer, Context, circular};
use crate::infer::type_scope::TypeScope;
use crate::resolve::{Key, Lookup, Space, Symbol, applies_mixin, declaration_named};
use crate::syntax::{Decl, DeclKind, ExprId, ExprKind, Header, TypeKind, TypeRef, members};
use crate::typed::{Level, Lineage, Member};
use crate::{Db, limits};

/// An expression after `extends`, with what the parameter of the mixin around it stands for.
struct Base<'db> {
    decl: Decl<'db>,
    expr: ExprId,
    argument: Option<Rc<Base<'db>>>,
}

/// A query, so that members are found without walking the chain again.
#[salsa::tracked]
fn lineage<'db>(db: &'db dyn Db, class: Decl<'db>) -> Answer<Lineage<'db>> {
    let mut cx = Context::new(db);
    let mut lineage = Lineage::default();
    let linked =
        cx.add_level(&mut lineage.levels, Level { decl: class, args: Vec::new(), heir: 0 }, None);
    for (level, Level { decl, .. }) in lineage.levels.iter().enumerate() {
        for &decl in members(db, *decl) {
            let Header { is_static, is_abstract, visibility, .. } = *decl.header(db);
            let member = Member {
                decl,
                level: level as u16,
                kind: decl.kind(db),
                is_static,
                is_abstract,
                visibility,
            };
            lineage.members.entry(Key(decl.name(db).clone())).or_default().push(member);
        }
    }
    cx.answer(linked.map(|()| lineage))
}

impl<'db> Context<'db> {
    pub fn lineage(&mut self, class: Decl<'db>) -> Checked<&'db Lineage<'db>> {
        self.recall(|cx| &mut cx.lineages, class, |cx| lineage(cx.db, class))
    }

    fn add_level(
        &mut self,
        levels: &mut Vec<Level<'db>>,
        level: Level<'db>,
        argument: Option<Rc<Base<'db>>>,
    ) -> Checked<()> {
        let db = self.db;
        let decl = level.decl;
        let heir = levels.len() as u16;
        if levels.iter().any(|known| known.decl == decl) {
            let mut heirs = std::iter::successors(Some(level.heir), |at| {
                (*at > 0).then(|| levels[usize::from(*at)].heir)
            });
            if heirs.any(|at| levels[usize::from(at)].decl == decl) {
                self.findings.push(circular(db, Code::StructShape, decl));
                return Err(Reported);
            }
            // Two interfaces share a base.
            return Ok(());
        }
        if levels.len() >= limits::INHERITANCE_DEPTH {
            return self.fail(levels[0].decl.origin(), ClassFault::TooManyAncestors);
        }
        levels.push(level);
        let Some(links) = &decl.header(db).links else { return Ok(()) };
        // Fields are laid out from the last level, and the first base's come first.
        for base in links.extends.iter().rev() {
            let scope = TypeScope::of(db, decl, Vec::new());
            let is_plain_name =
                |ty: &TypeRef| matches!(&ty.kind, TypeKind::Named(_, _, args) if args.is_empty());
            let target = self.unalias(&scope, base).filter(|(_, target)| is_plain_name(target));
            let (scope, base) = target.unwrap_or((scope, base));
            let TypeKind::Named(path, name, args) = &base.kind else { continue };
            let found = self.lookup_path(&scope, path, name, Space::Type);
            let ancestor = self.struct_base(found, name, &scope, scope.decl.at(base.node))?;
            with_stack(|| {
                self.add_level(levels, Level { decl: ancestor, args: args.to_vec(), heir }, None)
            })?;
        }
        match &links.base {
            Some((expr, args)) => with_stack(|| {
                self.add_base(levels, Rc::new(Base { decl, expr: *expr, argument }), args, heir)
            }),
            None => Ok(()),
        }
    }

    fn struct_base(
        &mut self,
        found: Lookup<'db>,
        name: &str,
        scope: &TypeScope<'db>,
        at: Origin,
    ) -> Checked<Decl<'db>> {
        match found.transpose()? {
            Some(Symbol::Decl(base))
                if matches!(base.kind(self.db), DeclKind::Class | DeclKind::Interface) =>
            {
                Ok(base)
            }
            Some(_) => self.fail(at, ClassFault::BadBase { name: name.into() }),
            None => self.unknown_type(scope, name, at),
        }
    }

    fn add_base(
        &mut self,
        levels: &mut Vec<Level<'db>>,
        mut base: Rc<Base<'db>>,
        args: &[TypeRef],
        heir: u16,
    ) -> Checked<()> {
        let db = self.db;
        for _ in 0..limits::INHERITANCE_DEPTH {
            let decl = base.decl;
            let expr = &decl.body(db).exprs[base.expr];
            let at = decl.at(expr.node);
            let takes_base = |mixin: Decl<'db>, name: &Name| {
                mixin.header(db).signature.params.iter().any(|param| param.name == *name)
            };
            let name = match &expr.kind {
                ExprKind::Name(name) if takes_base(decl, name) => {
                    base = base.argument.clone().ok_or(Reported)?;
                    continue;
                }
                ExprKind::Call(call) => {
                    let mixin =
                        match declaration_named(db, decl, call.callee, Space::Value).transpose()? {
                            Some(Symbol::Decl(mixin)) if mixin.kind(db) == DeclKind::Mixin => mixin,
                            // Its class expression was refused where it stands.
                            Some(Symbol::Decl(function))
                                if function
                                    .body(db)
                                    .exprs
                                    .values()
                                    .any(|expr| expr.kind == ExprKind::Missing) =>
                            {
                                return Err(Reported);
                            }
                            _ => {
                                return self.fail(at, ClassFault::NotAMixin);
                            }
                        };
                    let wanted = mixin.header(db).signature.params.len();
                    if call.args.len() != wanted {
                        return self.fail(
                            at,
                            ClassFault::MixinArity { name: mixin.name(db).clone(), wanted },
                        );
                    }
                    let argument = call
                        .args
                        .first()
                        .map(|&expr| Rc::new(Base { decl, expr, argument: base.argument.clone() }));
                    return self.add_level(
                        levels,
                        Level { decl: mixin, args: Vec::new(), heir },
                        argument,
                    );
                }
                ExprKind::Name(name) | ExprKind::Member(_, name, _) => name.as_str(),
                _ => "this expression",
            };
            let found = declaration_named(db, decl, base.expr, Space::Type)
                .or_else(|| declaration_named(db, decl, base.expr, Space::Value));
            if let Some(Ok(Symbol::Decl(constant))) = found
                && let Some(expr) =
                    constant.body(db).initializer().filter(|_| applies_mixin(db, constant))
            {
                base = Rc::new(Base { decl: constant, expr, argument: None });
                continue;
            }
            let ancestor =
                self.struct_base(found, name, &TypeScope::of(db, decl, Vec::new()), at)?;
            return self.add_level(
                levels,
                Level { decl: ancestor, args: args.to_vec(), heir },
                None,
            );
        }
        self.findings.push(circular(db, Code::StructShape, base.decl));
        Err(Reported)
    }
}
