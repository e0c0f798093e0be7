//! Stands in for `session` without the `compiler` feature: every product is made afresh.

use std::sync::Arc;

use typeshade_glsl::Glsl;
use typeshade_ir::Function;
use typeshade_passes::{Ask, Stage};

use crate::product::Product;

pub(crate) struct Session;

impl Session {
    pub fn renew_glsl(
        &mut self,
        lower: impl FnOnce(Option<&Glsl>, &mut Self) -> Glsl,
    ) -> Arc<Glsl> {
        Arc::new(lower(None, self))
    }
}

impl<S: Stage> Ask<S> for Session {
    fn ask(&mut self, stage: &S, function: &Arc<Function>) -> S::Output {
        stage.run(function)
    }
}

#[derive(Default)]
pub(crate) struct Recall {}

impl Recall {
    pub fn make<R>(&self, _: Product, make: impl FnOnce(&mut Session) -> R) -> R {
        make(&mut Session)
    }
}
