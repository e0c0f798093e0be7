//! The state of taking one function forwards and back. Other files add the rules of each construct.

use typeshade_ir::*;

use super::activity::Activity;
use super::adjoints::Adjoints;
use super::copies::Copier;
use super::flatten::Flat;
use super::last_loop::Twin;
use super::mentions::Mentions;
use super::pass::{Goal, Pass};
use crate::compose::Composer;
use crate::findings::gradients::Obstacle;

pub(super) struct Sweep<'a, 'p, 'm> {
    pub pass: &'p mut Pass<'m>,
    pub code: &'a Composer,
    pub activity: Activity,
    pub copier: Copier<'a>,
    pub adjoints: Adjoints<'a>,
    /// The module variables that the function writes.
    pub changing: GlobalSet,
    /// Whether what is written will be differentiated in turn.
    pub is_read_again: bool,
    /// The sums of the function's last loop, if the way back adds them up too.
    pub twins: Vec<Twin<'a>>,
}

/// Where statements run, which decides where values can be kept.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Level {
    /// Arrays of any length can be made.
    Host,
    Shader,
}

impl<'a, 'p, 'm> Sweep<'a, 'p, 'm> {
    pub fn new(pass: &'p mut Pass<'m>, code: &'a Composer, flat: &Flat, goal: &Goal<'a>) -> Self {
        Sweep {
            activity: code
                .edit(|it| Activity::new(it, flat, &goal.varied, &pass.derivatives.stops)),
            copier: Copier::new(code, &flat.body),
            adjoints: Adjoints::new(code),
            changing: pass.module.function(goal.of).signature.effects.writes.clone(),
            is_read_again: goal.is_read_again,
            twins: Vec::new(),
            pass,
            code,
        }
    }

    pub fn refuse(&mut self, obstacle: Obstacle, origin: Origin) {
        self.pass.findings.push(obstacle.at(origin));
    }

    /// Whether the result depends on anything that some code writes.
    pub fn has_effect(&self, mentions: &Mentions) -> bool {
        mentions.written.iter().any(|local| !self.adjoints.is_zero(*local))
    }

    /// Declares the gradients that an inner block will work on.
    pub fn enter(&mut self, mentions: &Mentions) {
        let named = mentions.used().chain(mentions.taped.iter().copied());
        for local in named.filter(|local| self.activity.is_active(*local)) {
            self.adjoints.place(local, &self.copier);
        }
    }

    /// The same for blocks that may not run, so that what they read may have been computed in vain.
    pub fn enter_arms(&mut self, mentions: &Mentions) {
        self.enter(mentions);
        self.adjoints.masked.extend(mentions.read.union(&mentions.taped));
    }
}
