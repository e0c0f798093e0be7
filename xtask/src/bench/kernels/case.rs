//! The data of one call.

use typeshade::runtime::Callable;

use super::argument::Argument;

/// A twin takes all the arguments, in order. We take those that our function names, so an array's
/// length can be among them.
#[derive(Clone, Default)]
pub struct Case {
    pub names: Vec<&'static str>,
    pub arguments: Vec<Argument>,
    /// The positions of the arrays that are put back before each call, outside its time.
    pub restored: Vec<usize>,
    pub workgroups: Option<[u32; 3]>,
}

impl Case {
    pub fn with(mut self, name: &'static str, argument: impl Into<Argument>) -> Case {
        self.names.push(name);
        self.arguments.push(argument.into());
        self
    }

    /// Adds an array that a call changes in place. Every call starts from these contents, so that
    /// all do the same work and none drifts into denormals.
    pub fn with_state(mut self, name: &'static str, argument: impl Into<Argument>) -> Case {
        self.restored.push(self.arguments.len());
        self.with(name, argument)
    }

    /// For each argument, which of a callable's inputs it is.
    pub fn inputs_of(&self, callable: &Callable) -> Vec<Option<usize>> {
        let input = |name: &&str| callable.inputs().iter().position(|input| input.name == *name);
        self.names.iter().map(input).collect()
    }

    /// The positions of the arguments that a call changes.
    pub fn written_by(&self, callable: &Callable) -> Vec<usize> {
        let inputs = self.inputs_of(callable);
        let is_written = |input: usize| callable.inputs()[input].written;
        (0..inputs.len()).filter(|at| inputs[*at].is_some_and(is_written)).collect()
    }

    pub fn with_workgroups(self, count: usize) -> Case {
        Case { workgroups: Some([count as u32, 1, 1]), ..self }
    }
}
