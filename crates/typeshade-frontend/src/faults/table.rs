//! The form of a topic's table.

/// Declares a topic's faults. A row is `Name { facts } => Code, "message", "remedy";`.
///
/// Each text is a format string that can name the row's facts, and may be followed by a bracketed
/// list of arguments.
macro_rules! faults {
    ($(#[$doc:meta])* $topic:ident {$(
        $variant:ident $({ $($fact:ident: $ty:ty),* })? => $code:expr,
            $message:literal $(($($message_argument:expr),*))?,
            $remedy:literal $(($($remedy_argument:expr),*))?;
    )*}) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq)]
        pub enum $topic {
            $($variant $({ $($fact: $ty),* })?,)*
        }

        #[expect(unused_variables, reason = "a fact may serve only the code, or only one text")]
        impl $topic {
            pub fn code(&self) -> typeshade_diagnostics::Code {
                use typeshade_diagnostics::Code::*;
                match self {
                    $(Self::$variant $({ $($fact),* })? => $code,)*
                }
            }

            /// The message and the remedy.
            pub fn words(&self) -> (String, String) {
                match self {
                    $(Self::$variant $({ $($fact),* })? => (
                        format!($message $($(, $message_argument)*)?),
                        format!($remedy $($(, $remedy_argument)*)?),
                    ),)*
                }
            }
        }
    };
}

pub(super) use faults;
