//! The registry of diagnostic codes (Rule 12.2).

use serde::{Deserialize, Serialize};

macro_rules! codes {
    ($($number:literal $name:ident $meaning:literal $remedy:literal,)*) => {
        /// A permanent diagnostic code, spelled `TS8nnn`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
        #[serde(into = "String", try_from = "String")]
        #[non_exhaustive]
        pub enum Code {
            $(#[doc = $meaning] $name = $number,)*
        }

        impl Code {
            /// Every code, in rising order.
            pub const ALL: &[Code] = &[$(Code::$name),*];

            /// When the code is reported.
            pub fn meaning(self) -> &'static str {
                match self {
                    $(Code::$name => $meaning,)*
                }
            }

            /// The usual way to resolve it.
            pub fn remedy(self) -> &'static str {
                match self {
                    $(Code::$name => $remedy,)*
                }
            }
        }
    };
}

codes! {
    8001 MissingDirective
        "The file does not start with the directive `\"use typeshade\"`, so it is not shader code."
        "Make the directive the first statement.",
    8002 UnknownType
        "A type name is not declared, exists only in TypeScript, or is not allowed where it stands."
        "Declare the type, or use a sized one such as `f32`, `i32`, `u32` or `bool`.",
    8003 TypeMismatch
        "A value has the wrong type, or a constant is outside what its type or operation allows. Nothing converts implicitly."
        "Cast the value, as in `f32(n)`, or change the declared type.",
    8004 UnknownFunction
        "The called name is neither declared nor a builtin."
        "Correct the spelling, or declare or import the function.",
    8005 ImmutableWrite
        "The target is a `const`, part of a `const` that may share its value, a `readonly` member or a read-only resource."
        "Declare a variable with `let`, and storage `\"read_write\"`. Instead of a copy, write the place that it came from.",
    8006 LoopBound
        "A constant loop header makes its counter overflow before the loop ends."
        "Lower the bound or the step.",
    8007 EndlessLoop
        "The loop can never end."
        "Step the counter towards its bound, or add a `break` or `return`.",
    8009 MisplacedJump
        "A `break` or `continue` has no enclosing statement to leave."
        "Move it into a loop, or use `return`.",
    8010 StructShape
        "A struct is ill-formed, or two stages disagree about a value passed between them."
        "Give every field one name and one GPU type.",
    8013 HostStatement
        "The construct needs a JavaScript runtime: `try`, `throw`, `await`, `for...in`, `var` and the like."
        "Use the plain form that the message names.",
    8014 TopLevel
        "A file or namespace holds something that is not a declaration."
        "Move it into a function.",
    8015 TargetLimit
        "The output language cannot express something that the entry uses."
        "Use WGSL for this entry, or avoid the capability that the message names.",
    8016 IndexOutOfRange
        "A constant index is negative, fractional or not below the length."
        "Use an index from 0 to the length minus one.",
    8017 SwitchCase
        "A `case` label is not a distinct integer constant, or a clause falls through to the next."
        "End the clause with `break`, and stack labels to share a body.",
    8018 AssignTarget
        "The target is not a writable place, such as part of a parameter or of a getter's result."
        "Write the place that the value came from, or mark the parameter `@inout`.",
    8019 Arity
        "A call, constructor or literal has too many or too few parts."
        "Supply exactly the parts that the message lists.",
    8020 FunctionShape
        "A function lacks a name or body, or has a parameter form that shaders cannot have."
        "Give each parameter a name, a type and, if it is optional, a default.",
    8021 ReturnShape
        "A function does not return a value on every path, or returns one that it should not."
        "Make every path end in the same kind of `return`.",
    8022 UnknownName
        "A value or member is not declared, is out of scope, or is used before its declaration."
        "Correct the spelling, or declare it earlier.",
    8023 DuplicateName
        "One scope declares or imports a name twice."
        "Rename or remove one of the two.",
    8024 UnknownBuiltinValue
        "The string is not the name of a WGSL builtin value."
        "Use one of the names that the message suggests.",
    8025 BuiltinStage
        "The builtin value does not exist for this stage and direction."
        "Move it to the stage that has it.",
    8026 WorkgroupLimit
        "The workgroup is larger than every WebGPU device must support."
        "Keep x and y at most 256, z at most 64, and their product at most 256.",
    8027 MatrixShape
        "A matrix of `f64` is not square."
        "Use a square matrix, or `f32` elements.",
    8028 Decorator
        "A decorator is unknown, or stands where it means nothing."
        "Remove it.",
    8029 MissingAttribute
        "A compute entry has an input that is not a builtin value."
        "Add `@builtin(\"...\")`, or pass the data in a binding.",
    8030 Syntax
        "The text is not TypeScript."
        "Correct the syntax at the marked place.",
    8031 Recursion
        "Functions call each other in a cycle, or specialise without end. A GPU has no call stack."
        "Rewrite the recursion as a loop.",
    8032 UnsizedLength
        "An array without a size is used where its length cannot be known."
        "Give the array a size, or put it in storage.",
    8033 ModuleVariable
        "A module variable or resource is declared or used in a way that its memory does not allow."
        "Use the declaration that the message shows.",
    8034 BarrierPlacement
        "A barrier is reached from a vertex or fragment entry, or is used as a value."
        "Call it as a statement in a compute entry.",
    8035 ClassMember
        "A class, a use of one of its members, or a `new` breaks the class rules."
        "Follow the remedy in the message.",
    8036 BuiltinArgument
        "No form of the builtin takes these arguments."
        "Cast or splat the marked argument so that the types agree.",
    8037 WorkgroupArgument
        "The workgroup size is not a list of one to three positive whole numbers."
        "Write it as `@compute([64])`.",
    8038 DoubleStageValue
        "An `f64` is passed between stages."
        "Narrow it with `f32(x)`, or read it from a binding.",
    8041 TextureArgument
        "A texture coordinate, layer, level or reference has the wrong type."
        "Cast it to the type that the message names.",
    8050 UnknownExtension
        "An `\"enable ...\"` directive names no supported extension."
        "Use one of the extensions that the message lists.",
    8051 Layout
        "A buffer holds a type that has no agreed memory layout there."
        "Use `u32` for `bool`, keep an unsized array last and in storage, and avoid two-row matrices in uniforms.",
    8052 Uniformity
        "A derivative, implicit-level sample or barrier depends on a value that differs between invocations."
        "Move the call out of the branch or loop.",
    8068 ReservedName
        "The name cannot be declared in a TypeScript module."
        "Rename it.",
    8069 MisplacedDirective
        "The directive `\"use typeshade\"` is not the first statement."
        "Move it to the top of the file.",
    8070 SerialLoop
        "The iterations of a kernel loop may depend on each other, so it runs serially."
        "Follow the remedy in the message to make the iterations independent.",
    8071 ConsoleNotRecorded
        "The GPU cannot record this `console` call. It still logs on the CPU."
        "Log values of a fixed size from a compute or fragment entry that binds at most seven storage buffers.",
    8072 Import
        "An import cannot be resolved, or has a form that shaders cannot use."
        "Import named exports from a shader file by relative path or package name.",
    8073 Reference
        "`@inout` or `@out` is misplaced, or its argument is not a writable place."
        "Pass a `let` variable or a part of one.",
    8074 ReferenceAlias
        "One call can reach the same variable in two ways and writes it."
        "Let it reach the variable one way only, or pass a separate copy for the side that should keep the old value.",
    8075 UnassignedRead
        "A variable or `@out` parameter may be read, or left, without a value."
        "Assign it on every path first.",
    8077 ReducingWorkgroup
        "A kernel function sets its workgroup size although one of its loops reduces."
        "Remove `@workgroup_size`, or move the reduction to its own function.",
    8099 Unsupported
        "The construct has no meaning in a shader."
        "Follow the remedy in the message.",
    8100 VisibleCopy
        "A struct or array is copied where TypeScript would share it, and the program can see the difference (Rule 7.2, row 27)."
        "Write and read through one name, or assign the copy back.",
    8101 LimitExceeded
        "The input is past one of the compiler's stated limits of size or nesting."
        "Split the file, expression or type.",
    8102 LostWrite
        "A write goes to a copy that nothing reads afterwards, where TypeScript would have written the original (Rule 7.2, row 27)."
        "Write the original. In place of `for (let p of ps)`, loop over the indices and write `ps[i]`.",
    8103 TruncatedQuotient
        "A quotient of whole values truncates because it stands under a cast, where TypeScript keeps the fraction (Rule 7.2, row 35)."
        "Cast an operand, or drop the cast, for the fraction. Write `Math.trunc` to keep the whole part.",
    8104 Gradient
        "`grad` or `@derivative` is misused, or a gradient would pass through something that has no derivative (Rule 8.25)."
        "Follow the remedy in the message. `stopGradient(x)` treats a value as a constant.",
    8110 BrowserLimit
        "The WGSL is past a limit that a browser may have. The program still runs on the CPU."
        "Follow the remedy in the message.",
    8120 NothingToEmit
        "A shader was asked of a program that exports only kernel functions, or nothing."
        "Export a function or an entry. For a kernel function's WGSL, build the target `kernels`.",
    8121 BrokenPass
        "A pass that the host added to the compiler left IR that is not valid."
        "Mend the pass. The message says which invariant it broke.",
    8122 InternalFault
        "The compiler failed on a program in an editor. The fault is its own, not the program's."
        "Report it, with the program and the language server's log.",
}

impl std::fmt::Display for Code {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "TS{}", *self as u16)
    }
}

impl From<Code> for String {
    fn from(code: Code) -> String {
        code.to_string()
    }
}

impl TryFrom<String> for Code {
    type Error = String;

    fn try_from(text: String) -> Result<Code, String> {
        let found = Code::ALL.iter().find(|code| code.to_string().eq_ignore_ascii_case(&text));
        found.copied().ok_or_else(|| format!("`{text}` is not a diagnostic code"))
    }
}
