//! Functions that give GLSL the operations and the corner cases of WGSL (Rule 11.5).

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use typeshade_emit::Page;
use typeshade_ir::*;

use crate::spelling::plain_name;

/// A helper on scalars or fixed types. `$T` in its body is its result's type.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Helper {
    pub name: &'static str,
    params: &'static [&'static str],
    body: &'static str,
    /// A helper on `uint` that the body calls.
    needs: Option<&'static Helper>,
}

macro_rules! helpers {
    ($($item:ident $name:ident($($param:ident),*) $(needs $needs:ident)? $body:literal)*) => {$(
        pub(crate) static $item: Helper = Helper {
            name: stringify!($name),
            params: &[$(stringify!($param)),*],
            body: $body,
            needs: helpers!(@option $($needs)?),
        };
    )*};
    (@option) => { None };
    (@option $needs:ident) => { Some(&$needs) };
}

helpers! {
    SIGNED_QUOTIENT _idiv(a, b)
        "return b == 0 || (b == -1 && a == -2147483648) ? a : a / b;"
    SIGNED_REMAINDER _irem(a, b)
        "return b == 0 || b == -1 ? 0 : a - b * (a / b);"
    UNSIGNED_QUOTIENT _udiv(a, b) "return a / max(b, 1u);"
    UNSIGNED_REMAINDER _urem(a, b) "return a % max(b, 1u);"
    TO_SIGNED _int(x) "return isnan(x) ? 0 : int(clamp(x, -2147483648.0, 2147483520.0));"
    TO_UNSIGNED _uint(x) "return isnan(x) ? 0u : uint(clamp(x, 0.0, 4294967040.0));"
    BOTH _and(a, b) "return a && b;"
    EITHER _or(a, b) "return a || b;"
    SELECT _select(otherwise, then, condition) "return condition ? then : otherwise;"
    SATURATE _saturate(x) "return clamp(x, 0.0, 1.0);"
    FMA _fma(a, b, c) "return a * b + c;"
    DOT _idot(a, b) ""
    QUANTIZE _quantizeToF16(x) "return unpackHalf2x16(packHalf2x16(vec2(x, 0.0))).x;"
    SCALE _scale(x, exponent) "return x * intBitsToFloat((exponent + 127) << 23);"
    COUNT_ONES _countOneBits(x)
        "uint n = uint(x) - ((uint(x) >> 1) & 0x55555555u);
         n = (n & 0x33333333u) + ((n >> 2) & 0x33333333u);
         return $T((((n + (n >> 4)) & 0x0f0f0f0fu) * 0x01010101u) >> 24);"
    LEADING_ZEROS _countLeadingZeros(x) needs COUNT_ONES
        "uint n = uint(x);
         for (int step = 1; step < 32; step *= 2) n |= n >> step;
         return $T(_countOneBits(~n));"
    TRAILING_ZEROS _countTrailingZeros(x) needs COUNT_ONES
        "return $T(_countOneBits(~uint(x) & (uint(x) - 1u)));"
    FIRST_LEADING _firstLeadingBit(x) needs LEADING_ZEROS
        "return $T(31u - _countLeadingZeros(uint(x < $T(0) ? ~x : x)));"
    FIRST_TRAILING _firstTrailingBit(x) needs TRAILING_ZEROS
        "return x == $T(0) ? ~x : $T(_countTrailingZeros(uint(x)));"
    REVERSE _reverseBits(x)
        "uint n = uint(x);
         n = ((n >> 1) & 0x55555555u) | ((n & 0x55555555u) << 1);
         n = ((n >> 2) & 0x33333333u) | ((n & 0x33333333u) << 2);
         n = ((n >> 4) & 0x0f0f0f0fu) | ((n & 0x0f0f0f0fu) << 4);
         n = ((n >> 8) & 0x00ff00ffu) | ((n & 0x00ff00ffu) << 8);
         return $T((n >> 16) | (n << 16));"
    EXTRACT _extractBits(x, offset, count)
        "uint start = min(offset, 32u);
         uint width = min(count, 32u - start);
         return width == 0u ? $T(0) : (x << (32u - start - width)) >> (32u - width);"
    INSERT _insertBits(x, bits, offset, count)
        "uint start = min(offset, 32u);
         uint width = min(count, 32u - start);
         if (width == 0u) return x;
         $T mask = $T((0xffffffffu >> (32u - width)) << start);
         return (x & ~mask) | ((bits << start) & mask);"
    PACK_UNORM _pack4x8unorm(v)
        "uvec4 bytes = uvec4(floor(0.5 + 255.0 * clamp(v, 0.0, 1.0))) << uvec4(0u, 8u, 16u, 24u);
         return bytes.x | bytes.y | bytes.z | bytes.w;"
    PACK_SNORM _pack4x8snorm(v)
        "ivec4 bytes = (ivec4(floor(0.5 + 127.0 * clamp(v, -1.0, 1.0))) & 255) << ivec4(0, 8, 16, 24);
         return uint(bytes.x | bytes.y | bytes.z | bytes.w);"
    UNPACK_UNORM _unpack4x8unorm(word)
        "return vec4((uvec4(word) >> uvec4(0u, 8u, 16u, 24u)) & 255u) / 255.0;"
    UNPACK_SNORM _unpack4x8snorm(word)
        "return max(vec4((ivec4(int(word)) << ivec4(24, 16, 8, 0)) >> 24) / 127.0, -1.0);"
}

/// A helper at some types.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Overload {
    pub helper: &'static Helper,
    pub operands: Vec<Type>,
    pub result: Type,
}

/// The overloads that some text calls, each after those that it calls.
#[derive(Debug, Default)]
pub(crate) struct Helpers(IndexSet<Overload, FxBuildHasher>);

impl Overload {
    /// The overload for one lane, if this one only applies that to each.
    fn for_one_lane(&self) -> Option<Overload> {
        let lane = |ty: &Type| ty.part(0).unwrap_or_else(|| ty.clone());
        let is_vector = |ty: &Type| matches!(ty, Type::Vector(..));
        (is_vector(&self.result) && self.operands.iter().any(is_vector)).then(|| Overload {
            helper: self.helper,
            operands: self.operands.iter().map(lane).collect(),
            result: lane(&self.result),
        })
    }

    fn body(&self) -> String {
        let Helper { name, params, body, .. } = self.helper;
        let result = plain_name(&self.result);
        let letters = |ty: &Type| "xyzw".chars().take(ty.part_count().unwrap_or(0) as usize);
        if self.for_one_lane().is_some() {
            let call = |letter| {
                let args = params.iter().zip(&self.operands).map(|(param, ty)| match ty {
                    Type::Vector(..) => format!("{param}.{letter}"),
                    _ => param.to_string(),
                });
                format!("{name}({})", args.collect::<Vec<_>>().join(", "))
            };
            let calls: Vec<_> = letters(&self.result).map(call).collect();
            format!("return {result}({});", calls.join(", "))
        } else if *self.helper == DOT {
            let products = letters(&self.operands[0]).map(|at| format!("a.{at} * b.{at}"));
            format!("return {};", products.collect::<Vec<_>>().join(" + "))
        } else {
            body.replace("$T", &result)
        }
    }
}

impl Helpers {
    pub fn add(&mut self, overload: Overload) {
        if self.0.contains(&overload) {
            return;
        }
        let needed = overload.helper.needs.map(|helper| Overload {
            helper,
            operands: vec![Type::U32],
            result: Type::U32,
        });
        overload.for_one_lane().or(needed).into_iter().for_each(|callee| self.add(callee));
        self.0.insert(overload);
    }

    pub fn include(&mut self, other: &Helpers) {
        other.0.iter().for_each(|overload| self.add(overload.clone()));
    }

    pub fn declare(&self, page: &mut Page<'_>) {
        for overload in &self.0 {
            let params = overload.operands.iter().zip(overload.helper.params);
            let params: Vec<_> =
                params.map(|(ty, name)| format!("{} {name}", plain_name(ty))).collect();
            let result = plain_name(&overload.result);
            let name = overload.helper.name;
            let body: String =
                overload.body().lines().map(|line| format!("  {}\n", line.trim())).collect();
            page.separate();
            page.lines(
                &format!("{result} {name}({}) {{\n{body}}}", params.join(", ")),
                Origin::GENERATED,
            );
        }
    }
}
