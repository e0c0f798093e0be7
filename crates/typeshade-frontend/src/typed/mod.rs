//! What `infer` gives to the later stages: a tree with a type at every node, and its targets.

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
mod tree;

pub use classes::{Applied, FieldInfo, Level, Lineage, Member, Owner, Shape, TypeArgs, class_of};
pub use globals::{Defined, declaration_of};
pub use ids::{Block, ExprId, FunctionId, Operands, Unknown, VariableId};
pub use inferred::{ConstantUses, Demands, FailedCall, HiddenUse, Inferred, Learned, Outcome};
pub use instance::{Budget, Def, Instance, Specialisation};
pub use nodes::*;
pub use number::{Number, Spelling};
pub use places::{Root, author_spelling};
pub use tree::Tree;
