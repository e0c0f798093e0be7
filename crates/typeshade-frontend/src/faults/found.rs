//! A fault at a node.

use typeshade_diagnostics::{Code, Edit, Finding, Origin, Severity};

use super::calls::CallFault;
use super::classes::ClassFault;
use super::declarations::DeclarationFault;
use super::entries::EntryFault;
use super::gradients::GradientFault;
use super::names::NameFault;
use super::numbers::NumberFault;
use super::operations::OperationFault;
use super::source::SourceFault;
use super::statements::StatementFault;
use super::types::TypeFault;
use super::writes::{CopyFault, WriteFault};

/// Proof that a fault has been reported, so that whatever depends on it stays silent (Rule 12.4).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reported;

pub type Checked<T> = Result<T, Reported>;

macro_rules! topics {
    ($($variant:ident($topic:ident),)*) => {
        /// A fault of any topic.
        #[derive(Clone, Debug, PartialEq)]
        pub enum Fault {
            $($variant($topic),)*
        }

        $(impl From<$topic> for Fault {
            fn from(fault: $topic) -> Fault {
                Fault::$variant(fault)
            }
        })*

        impl Fault {
            fn code(&self) -> Code {
                match self {
                    $(Fault::$variant(fault) => fault.code(),)*
                }
            }

            fn words(&self) -> (String, String) {
                match self {
                    $(Fault::$variant(fault) => fault.words(),)*
                }
            }
        }
    };
}

topics! {
    Source(SourceFault),
    Name(NameFault),
    Type(TypeFault),
    Declaration(DeclarationFault),
    Number(NumberFault),
    Operation(OperationFault),
    Call(CallFault),
    Gradient(GradientFault),
    Class(ClassFault),
    Statement(StatementFault),
    Write(WriteFault),
    Copy(CopyFault),
    Entry(EntryFault),
}

impl Fault {
    /// The name that was probably meant in place of an unknown one.
    fn replacement(&self) -> Option<&str> {
        match self {
            Fault::Source(SourceFault::MistypedKeyword { suggestion, .. })
            | Fault::Operation(OperationFault::ExtraField { suggestion, .. })
            | Fault::Type(
                TypeFault::Undeclared { suggestion, .. }
                | TypeFault::UndeclaredLength { suggestion, .. }
                | TypeFault::NoSuchBuiltinValue { suggestion, .. },
            )
            | Fault::Class(
                ClassFault::NoSuchMember { suggestion, .. }
                | ClassFault::NotInBase { suggestion, .. },
            )
            | Fault::Name(
                NameFault::Undeclared { suggestion, .. }
                | NameFault::NotInNamespace { suggestion, .. }
                | NameFault::NotInModule { suggestion, .. }
                | NameFault::NotInMath { suggestion, is_builtin: false, .. }
                | NameFault::NoSuchField { suggestion, .. }
                | NameFault::NotExported { suggestion, .. },
            ) => suggestion.name(),
            _ => None,
        }
    }
}

/// A fault, and where it is.
#[derive(Clone, Debug, PartialEq, salsa::SalsaValue)]
pub struct Found {
    pub fault: Box<Fault>,
    /// The fault's own code, unless the construct around it has one for all such faults.
    pub code: Code,
    pub origin: Origin,
    /// A second node, whose line the message gives.
    pub cause: Option<Origin>,
    pub edits: Vec<Edit>,
}

impl Found {
    #[cold]
    pub fn new(origin: Origin, fault: impl Into<Fault>) -> Found {
        let fault = Box::new(fault.into());
        Found { code: fault.code(), fault, origin, cause: None, edits: Vec::new() }
    }

    pub fn caused_by(self, cause: Origin) -> Found {
        Found { cause: Some(cause), ..self }
    }

    /// Whether it withholds the output (Rule 12.3).
    pub fn is_error(&self) -> bool {
        !matches!(self.code, Code::VisibleCopy | Code::WorkgroupLimit | Code::TruncatedQuotient)
    }

    /// Whether it could be there only because a field or variable was assumed to have some type.
    pub fn may_follow_from_facts(&self) -> bool {
        let is_of_names = matches!(
            *self.fault,
            Fault::Source(_)
                | Fault::Name(_)
                | Fault::Type(TypeFault::Undeclared { .. })
                | Fault::Class(ClassFault::NoSuchMember { .. })
        );
        self.is_error() && !is_of_names
    }

    pub fn worded(&self) -> Finding {
        let (message, remedy) = self.fault.words();
        let severity = if self.is_error() { Severity::Error } else { Severity::Warning };
        Finding {
            severity,
            cause: self.cause,
            edits: self.edits.clone(),
            replacement: self.fault.replacement().map(Box::from),
            ..Finding::error(self.code, self.origin, message, remedy)
        }
    }
}
