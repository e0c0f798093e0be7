//! Modules of which nothing is taken on trust.

mod bodies;
mod checked;
mod declarations;

use std::ops::Deref;
use std::sync::Arc;

use typeshade_ir::*;

use self::checked::Checked;
use self::declarations::Declarations;

/// A module that machine code may be generated from, whoever made it.
///
/// [`verify`] accepts it. Its types have their true layouts, its globals and entries are what they
/// are declared as, it holds no [`Known`] tag, and each signature has all its callees' effects.
#[derive(Clone, Debug)]
pub struct Verified {
    module: Module,
    sugar: Sugar,
}

impl Verified {
    /// Checks a module, drops its tags, and works out again what each call may do.
    ///
    /// # Errors
    ///
    /// If it breaks an invariant of the IR.
    pub fn new(mut module: Module, sugar: Sugar) -> Result<Verified, VerifyError> {
        let all: Vec<_> = (0..module.functions.len()).collect();
        check(&mut module, &all, sugar)?;
        Ok(Verified { module, sugar })
    }

    /// [`Verified::new`] for an edited version of this module. If the edit is only to bodies, the
    /// functions that it shares with this one are not looked at again.
    ///
    /// # Errors
    ///
    /// If it breaks an invariant of the IR.
    pub fn edited(&self, mut module: Module) -> Result<Verified, VerifyError> {
        let sugar = self.sugar;
        match self.edited_bodies(&module) {
            Some(edited) if check(&mut module, &edited, sugar)? == Mending::None => {
                Ok(Verified { module, sugar })
            }
            _ => Verified::new(module, sugar),
        }
    }

    /// The positions of the functions that another module does not share, if all that a function's
    /// checks read of the rest is the same in it.
    fn edited_bodies(&self, other: &Module) -> Option<Vec<usize>> {
        if !self.globals.iter().eq(&other.globals)
            || !self.functions.keys().eq(other.functions.keys())
        {
            return None;
        }
        let pairs = self.functions.values().zip(other.functions.values()).enumerate();
        let edited = pairs.filter(|(_, (old, new))| !Arc::ptr_eq(old, new));
        let is_called_alike =
            |old: &Function, new: &Function| old.signature == new.signature && old.role == new.role;
        edited.map(|(position, (old, new))| is_called_alike(old, new).then_some(position)).collect()
    }

    /// The module, for changing.
    pub fn into_inner(self) -> Module {
        self.module
    }
}

impl Deref for Verified {
    type Target = Module;

    fn deref(&self) -> &Module {
        &self.module
    }
}

/// Whether checking had to change a function, which its callers may then have to follow.
#[derive(PartialEq)]
enum Mending {
    None,
    TagsOrEffects,
}

/// Checks the globals, and the functions at some rising positions.
fn check(module: &mut Module, positions: &[usize], sugar: Sugar) -> Result<Mending, VerifyError> {
    let mut declarations = Declarations::new(module);
    for (id, Declared { global, .. }) in &module.globals {
        blame(&global.name, global.origin, declarations.global(*id, global))?;
    }
    for (id, function) in positions.iter().filter_map(|at| module.functions.get_index(*at)) {
        let checked = bodies::ids(function).and_then(|()| declarations.function(*id, function));
        blame(&function.signature.name, function.origin, checked)?;
    }
    // Only now is it safe to walk the functions, and only after this are their walks finite.
    verify_functions(module, positions.iter().copied(), sugar)?;
    let is_mended = drop_tags(module, positions) | spread_effects(module, positions);
    if is_mended {
        verify_functions(module, positions.iter().copied(), sugar)?;
    }
    for function in positions.iter().map(|position| &module.functions[*position]) {
        blame(&function.signature.name, function.origin, bodies::uses(module, function))?;
    }
    Ok(if is_mended { Mending::TagsOrEffects } else { Mending::None })
}

fn blame(name: &Name, origin: Origin, checked: Checked) -> Result<(), VerifyError> {
    checked.map_err(|fault| VerifyError { function: name.clone(), fault, origin })
}

/// The expressions of a function's body that pass a test, if any in its arena does.
fn reached(function: &Function, test: impl Fn(&Expr) -> bool) -> Vec<ExprId> {
    let mut found = Vec::new();
    if function.exprs.values().any(&test) {
        function.walk_exprs(&function.body, &mut |id, expr| found.extend(test(expr).then_some(id)));
    }
    found
}

/// Says whether there were any.
fn drop_tags(module: &mut Module, positions: &[usize]) -> bool {
    let mut changed = false;
    for &position in positions {
        let function = &mut module.functions[position];
        for id in reached(function, |expr| matches!(expr.kind, ExprKind::Known(..))) {
            let function = Arc::make_mut(function);
            function[id].kind = function[function.bare(id)].kind.clone();
            changed = true;
        }
    }
    changed
}

/// Gives each function and call that understates its effects the true ones, and says whether any did.
fn spread_effects(module: &mut Module, positions: &[usize]) -> bool {
    let mut changed = false;
    for &position in positions {
        let truth = |expr: &Expr| {
            let ExprKind::Call(callee, _) = &expr.kind else { return None };
            let real = &module.functions.get(&callee.id)?.signature;
            let mut both = callee.effects.clone();
            both.include(&real.effects);
            (both != callee.effects).then(|| real.clone())
        };
        let function = &module.functions[position];
        let stale = reached(function, |expr| truth(expr).is_some());
        let stale: Vec<_> = stale.into_iter().map(|id| (id, truth(&function[id]))).collect();
        let mut effects = Effects::of_block(function, &function.body);
        effects.include(&function.signature.effects);
        if stale.is_empty() && effects == function.signature.effects {
            continue;
        }
        let function = Arc::make_mut(&mut module.functions[position]);
        for (id, real) in stale {
            if let (ExprKind::Call(callee, _), Some(real)) = (&mut function[id].kind, real) {
                *callee = real;
            }
        }
        function.refresh_effects();
        changed = true;
    }
    changed
}
