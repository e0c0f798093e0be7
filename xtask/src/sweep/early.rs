//! Rule 6.4: no operation on overrides or named constants may fail when a pipeline is made.

use anyhow::{Context, Result};
use typeshade::Program;
use typeshade::ir::Scalar;

use super::cases;

/// Values of `a`, `b`, `c` and `d` that WGSL would refuse somewhere.
const OPERANDS: [(Scalar, &[[&str; 4]]); 3] = [
    (
        Scalar::F32,
        &[["0."; 4], ["3e38"; 4], ["-3e38", "3e38", "-1.", "2."], ["-2.", "0.5", "0.", "1e-30"]],
    ),
    (
        Scalar::U32,
        &[["0"; 4], ["4294967295", "40", "33", "2"], ["2139095040", "31", "31", "4294967295"]],
    ),
    (
        Scalar::I32,
        &[["0"; 4], ["-2147483648", "-1", "-40", "2147483647"], ["2147483647", "31", "2", "-1"]],
    ),
];

/// More than the sweep has, which may use the run-time values `x` and `n`.
const FLOAT_FORMS: &str =
    "a + b; a - b; a * b; a / b; x / a; -a * 2; vec2(a, b) * c; a < b ? a * a : 0;
    mat2(a, b, c, d) * mat2(a, b, c, d) * vec2(a); clamp(x, a, c); smoothstep(a, a, x); f32(i32(a));
    f64(a) * f64(a); f32(bool(a)); TABLE[i32(a)]; ldexp(x, i32(a)); abs(a) + min(a, b)";
const INTEGER_FORMS: &str = "a + b; a - b; a * b; ~a; n / a; n % b; a / b; a % b; n / (a & 1); n / (a * b);
    n / (n > 0 ? a : b); n / (b > 0 ? a : b); vec2<T>(n) / vec2<T>(n, a); vec2<T>(n) % vec2<T>(n, a).yx; TABLE[b];
    TABLE[b - 1]; vec3(x)[c]; mat2(x, x, x, x)[b]; row[c]; row[3]; words[b]; 1 << b; a << b; n << b; a >> c; n >> c;
    vec2<T>(a) << vec2u(u32(b)); clamp(n, a, c); extractBits(n, u32(b), u32(c));
    insertBits(n, n, u32(b), 31); f32(a) * 1e38; bitcast<f32>(a); i32(u32(a)); u32(i32(a)); -i32(a); ldexp(x, i32(a));
    ldexp(f32(a), 127); n / T(row.length - 2); unpack2x16float(u32(a))";

/// Programs whose entry `guarded` holds every operation on such values, in a branch never taken.
pub fn programs() -> Result<Vec<(String, Program)>> {
    let mut programs = Vec::new();
    for (scalar, sets) in OPERANDS {
        let ty = scalar.name();
        let swept = cases().into_iter().filter(|case| case.lanes.scalar() == scalar);
        let more = if scalar.is_float() { FLOAT_FORMS } else { INTEGER_FORMS };
        let forms = swept.map(|case| case.text).chain(more.split(';'));
        let mut body: String =
            forms.map(|form| format!("{{ const result = {form}; keep(result); }}\n")).collect();
        if scalar.is_integer() {
            body += "n /= a; n %= a; n <<= b; words[b] = 1;";
        }
        for values in sets {
            let declared = |form: &str| -> String {
                let named = ["a", "b", "c", "d"].into_iter().zip(values);
                named
                    .map(|(name, value)| format!("{} = {value};", form.replace('#', name)))
                    .collect()
            };
            let ways = [
                ("overrides", declared(&format!("const #: override<{ty}>")), String::new()),
                ("variables", String::new(), declared(&format!("let #: {ty}"))),
            ];
            for (way, outer, inner) in ways {
                let source = format!(
                    r#""use typeshade";
                    type T = {ty};
                    const TAKEN: override<bool> = false;
                    const LENGTH: override<u32> = 2;
                    const TABLE: array<f32, 2> = [1., 2.];
                    let row: workgroup<array<f32, LENGTH>>;
                    declare const words: storage<array<u32>, "read_write">;
                    {outer}
                    function keep<V>(value: V) {{}}
                    @compute([1]) export function guarded() {{
                      {inner}
                      const x = f32(words[0]);
                      let n = {ty}(words[0]);
                      if (TAKEN) {{ {} }}
                      words[0] += 1;
                    }}"#,
                    body.replace("T(", &format!("{ty}("))
                );
                let name = format!("{ty} {way} {values:?}");
                let program =
                    typeshade::compile(&source, &Default::default()).context(name.clone())?;
                programs.push((name, program));
            }
        }
    }
    Ok(programs)
}

#[test]
fn naga_and_wgpu_make_every_pipeline() -> Result<()> {
    let gpu = super::open_gpu()?;
    for (name, program) in programs()? {
        program.spirv(None).context(name.clone())?;
        let Some(gpu) = &gpu else { continue };
        let mut words = [6u32];
        let call = gpu.call(&program, "guarded").arg("words", &mut words[..]).workgroups([1; 3]);
        call.run().context(name.clone())?;
        assert_eq!(words, [7], "{name}");
    }
    Ok(())
}
