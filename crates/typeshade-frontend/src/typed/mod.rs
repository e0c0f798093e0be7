//! What `infer` gives to the later stages: a tree with a type at every node, and its targets.

mod anonymous;
mod classes;
mod counted;
mod exits;
mod globals;
mod ids;
mod inferred;
mod instance;
mod nodes;
mod number;
mod places;
mod traits;
mod tree;

pub use anonymous::{AnonymousField, anonymous_of, is_tuple, object_type, tuple_type};
pub use classes::{Applied, FieldInfo, Level, Lineage, Member, Owner, Shape, TypeArgs, class_of};
pub use globals::{Defined, Table, declaration_of};
pub use ids::{Block, ExprId, FunctionId, Operands, Unknown, VariableId};
pub use inferred::{FailedCall, HiddenUse, Inferred, Learned, Outcome};
pub use instance::{Budget, Caller, Def, Instance, ResultChoice, Specialisation};
pub use nodes::*;
pub use number::{Number, Spelling};
pub use places::{Root, author_spelling};
pub use traits::{Leaf, NumberKind, NumberResult, Traits, Uses, is_numeric, leaf_lane, with_lane};
pub use tree::Tree;
