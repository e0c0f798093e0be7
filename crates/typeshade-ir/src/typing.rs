//! The types that operators and builtins give.

use crate::*;

impl Type {
    /// The result of `atomicCompareExchangeWeak`. WGSL predeclares it, so it is never emitted.
    pub fn exchange_result(scalar: Scalar) -> Type {
        let name = Name::from(format!("__atomic_compare_exchange_result<{}>", scalar.name()));
        let fields = vec![
            Field::new("old_value", Type::Scalar(scalar)),
            Field::new("exchanged", Type::BOOL),
        ];
        Type::Struct(StructType::new(StructId::generated(&name), name.clone(), name, fields))
    }

    /// The result of `frexp` or `modf` for this scalar or vector. Its fields are WGSL's, but the
    /// text declares it like any other struct, so that it can be passed and returned.
    pub fn split_result(&self, builtin: Builtin) -> Type {
        let (stem, second) = match builtin {
            Builtin::Frexp => (SPLIT_RESULTS[0], Field::new("exp", self.with_scalar(Scalar::I32))),
            _ => (SPLIT_RESULTS[1], Field::new("whole", self.clone())),
        };
        let name = Name::from(format!("{stem}{}", self.to_string().replace(['<', '>'], "")));
        let fields = vec![Field::new("fract", self.clone()), second];
        Type::Struct(StructType::new(StructId::generated(&name), name.clone(), name, fields))
    }
}

/// How the names of the results of `frexp` and `modf` start.
const SPLIT_RESULTS: [&str; 2] = ["frexp_result_", "modf_result_"];

impl StructType {
    /// Whether [`Type::split_result`] made it.
    pub fn is_split_result(&self) -> bool {
        self.id.is_generated() && SPLIT_RESULTS.iter().any(|stem| self.name.starts_with(stem))
    }
}

impl Builtin {
    /// The type of the result, or `None` if the operands do not suit it or do not decide it.
    pub fn result(self, operands: &[&Type]) -> Option<Type> {
        builtin_result(self, operands, None)
    }
}

impl BinaryOp {
    /// The type of the result, or `None` if the operands do not suit the operator (Rule 7.1).
    pub fn result(self, left: &Type, right: &Type) -> Option<Type> {
        use BinaryOp::*;
        use Type::{Matrix, Scalar as Lane, Vector};
        let scalar = left.scalar()?;
        if self.is_shift() {
            let fits = scalar.is_integer() && *right == left.with_scalar(Scalar::U32);
            return fits.then(|| left.clone());
        }
        if right.scalar()? != scalar {
            return None;
        }
        let alike = left == right && left.lanes().is_some();
        let numeric = scalar != Scalar::Bool;
        match self {
            LogicalAnd | LogicalOr => (alike && *left == Type::BOOL).then_some(Type::BOOL),
            And | Or => (alike && !scalar.is_float()).then(|| left.clone()),
            Xor => (alike && scalar.is_integer()).then(|| left.clone()),
            Equal | NotEqual => alike.then(|| left.with_scalar(Scalar::Bool)),
            _ if !numeric => None,
            Less | LessEqual | Greater | GreaterEqual => {
                alike.then(|| left.with_scalar(Scalar::Bool))
            }
            _ if alike => Some(left.clone()),
            _ => match (self, left, right) {
                (_, Vector(..), Lane(_)) | (Multiply | Divide, Matrix(..), Lane(_)) => {
                    Some(left.clone())
                }
                (_, Lane(_), Vector(..)) | (Multiply, Lane(_), Matrix(..)) => Some(right.clone()),
                (Add | Subtract, Matrix(..), _) if left == right => Some(left.clone()),
                (Multiply, Matrix(columns, rows, _), Vector(lanes, _)) if columns == lanes => {
                    Some(Vector(*rows, scalar))
                }
                (Multiply, Vector(lanes, _), Matrix(columns, rows, _)) if rows == lanes => {
                    Some(Vector(*columns, scalar))
                }
                (Multiply, Matrix(inner, rows, _), Matrix(columns, other, _)) if inner == other => {
                    Some(Matrix(*columns, *rows, scalar))
                }
                _ => None,
            },
        }
    }
}

/// The type of a builtin's result, or `None` if the operands do not suit it. `cast_to` is the lane
/// type that `bitcast` gives; the others ignore it.
pub(crate) fn builtin_result(
    builtin: Builtin,
    operands: &[&Type],
    cast_to: Option<Scalar>,
) -> Option<Type> {
    let Some(&first) = operands.first() else {
        return match builtin.shape() {
            Shape::Barrier => Some(Type::Void),
            Shape::Subgroup(Collective::Elect) => Some(Type::BOOL),
            _ => None,
        };
    };
    let within = |domain: Domain| first.lanes().is_some_and(|(_, scalar)| domain.contains(scalar));
    let lane = first.part(0).unwrap_or_else(|| first.clone());
    let many = |count: u8| vec![first.clone(); count.into()];
    let is_vector = matches!(first, Type::Vector(..));
    let (allowed, expected, gives): (bool, Vec<Type>, Type) = match builtin.shape() {
        Shape::Lanewise(_, domain)
            if builtin == Builtin::Mix && operands.get(2) == Some(&&lane) =>
        {
            (within(domain), [many(2), vec![lane]].concat(), first.clone())
        }
        Shape::Lanewise(count, domain) => (within(domain), many(count), first.clone()),
        Shape::Derivative => (within(Domain::F32), many(1), first.clone()),
        Shape::BitField(count) => {
            (within(Domain::Integer), [many(count), vec![Type::U32; 2]].concat(), first.clone())
        }
        Shape::Ldexp => (
            within(Domain::F32),
            vec![first.clone(), first.with_scalar(Scalar::I32)],
            first.clone(),
        ),
        Shape::Measure(count, domain) => {
            (within(domain) && (is_vector || builtin != Builtin::Dot), many(count), lane)
        }
        Shape::Geometric(count, domain) => {
            (within(domain) && is_vector, many(count), first.clone())
        }
        Shape::Refract => (is_vector, [many(2), vec![Type::F32]].concat(), first.clone()),
        Shape::Matrix => match (builtin, first) {
            (Builtin::Transpose, Type::Matrix(columns, rows, scalar)) => {
                (true, many(1), Type::Matrix(*rows, *columns, *scalar))
            }
            (Builtin::Inverse, Type::Matrix(columns, rows, _)) => {
                (columns == rows, many(1), first.clone())
            }
            (_, Type::Matrix(columns, rows, scalar)) => {
                (columns == rows, many(1), Type::Scalar(*scalar))
            }
            _ => return None,
        },
        Shape::OuterProduct => {
            let &[&Type::Vector(rows, scalar), &Type::Vector(columns, _)] = operands else {
                return None;
            };
            let exists = scalar.is_float() && (scalar != Scalar::F64 || columns == rows);
            let expected = vec![first.clone(), Type::Vector(columns, scalar)];
            (exists, expected, Type::Matrix(columns, rows, scalar))
        }
        Shape::Split if within(Domain::Float) => (true, many(1), first.split_result(builtin)),
        Shape::Split => return None,
        Shape::Mask => (lane == Type::BOOL, many(1), Type::BOOL),
        Shape::Select => {
            let whole = operands.get(2) == Some(&&Type::BOOL);
            let mask = if whole { Type::BOOL } else { first.with_scalar(Scalar::Bool) };
            (first.lanes().is_some(), [many(2), vec![mask]].concat(), first.clone())
        }
        Shape::Bitcast => {
            let scalar = cast_to?;
            (within(Domain::Numeric) && scalar != Scalar::Bool, many(1), first.with_scalar(scalar))
        }
        Shape::Pack(lanes, scalar) => (true, vec![Type::Vector(lanes, scalar)], Type::U32),
        Shape::Unpack(lanes, scalar) => (true, vec![Type::U32], Type::Vector(lanes, scalar)),
        Shape::PackedDot(scalar) => (true, vec![Type::U32; 2], Type::Scalar(scalar)),
        Shape::ArrayLength => {
            let Type::Array(array) = first else { return None };
            (true, many(1), if array.length.is_some() { Type::I32 } else { Type::U32 })
        }
        Shape::Atomic(count) => {
            let Type::Atomic(scalar) = *first else { return None };
            let gives = match builtin {
                Builtin::AtomicStore => Type::Void,
                Builtin::AtomicCompareExchangeWeak => Type::exchange_result(scalar),
                _ => Type::Scalar(scalar),
            };
            (true, [many(1), vec![Type::Scalar(scalar); count.into()]].concat(), gives)
        }
        Shape::Barrier | Shape::Subgroup(Collective::Elect) => return None,
        Shape::Subgroup(Collective::Values(domain)) => (within(domain), many(1), first.clone()),
        Shape::Subgroup(Collective::Exchange) => {
            (within(Domain::Word), vec![first.clone(), Type::U32], first.clone())
        }
        Shape::Subgroup(Collective::Vote) => (true, vec![Type::BOOL], Type::BOOL),
        Shape::Subgroup(Collective::Ballot) => {
            (true, vec![Type::BOOL], Type::Vector(4, Scalar::U32))
        }
        Shape::UniformLoad => (true, many(1), first.clone()),
        Shape::Texture => {
            let texture = operands.iter().find_map(|operand| match operand {
                Type::Texture(texture) => texture.signature(builtin),
                _ => None,
            });
            let (roles, gives) = texture?;
            let omitted = roles.get(operands.len()..)?;
            return omitted.iter().all(|role| role.is_optional(builtin)).then_some(gives);
        }
    };
    (allowed && expected.iter().eq(operands.iter().copied())).then_some(gives)
}
