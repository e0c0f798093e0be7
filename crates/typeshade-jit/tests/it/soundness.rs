//! No module, binding or job that safe code can make takes generated code out of its memory.

use std::sync::Arc;

use typeshade_ir::*;
use typeshade_jit::{Jit, JitOptions, Lanes};
use typeshade_passes::desugar;
use typeshade_runtime::*;

use crate::support::{Case, Input, compute, count_from};

/// An index that is far outside any memory.
const FAR: u32 = 1 << 29;

/// Calls `main(FAR)` in a module that has been tampered with. `xs` is lent only to be read.
fn tampered(source: &str, tamper: impl FnOnce(&mut Module)) -> Result<Outcome, RunError> {
    let case = Case::new(source);
    let mut module = desugar(&case.module);
    let xs = module.globals.values().find(|declared| declared.global.name == "xs");
    let words = [0u32; 8];
    let lent = xs.map(|xs| (xs.global.id, Resource::Bytes(bytemuck::cast_slice(&words))));
    tamper(&mut module);
    let job = Job::Call { function: case.function("main"), args: &[Literal::U32(FAR).into()] };
    let jit = Jit::new(module, JitOptions::default());
    let outcome = jit.run(job, &mut lent.into_iter().collect(), &RunOptions::default());
    assert_eq!(std::hint::black_box(&words), &[0; 8], "memory behind a `&` was written");
    outcome
}

fn each_function(module: &mut Module, change: impl FnMut(&mut Function)) {
    module.functions.values_mut().map(Arc::make_mut).for_each(change);
}

/// Changes the global `xs` where it is named, and perhaps where it is declared.
fn change_xs(module: &mut Module, declared_too: bool, change: impl Fn(&mut Global)) {
    if declared_too {
        change(Arc::make_mut(&mut module.globals[0].global));
    }
    each_function(module, |function| {
        for expr in function.exprs.values_mut() {
            if let ExprKind::Global(global) = &mut expr.kind {
                change(Arc::make_mut(global));
                expr.ty = global.ty.clone();
            }
        }
    });
}

#[track_caller]
fn is_refused(outcome: Result<Outcome, RunError>, reason: &str) {
    let error = outcome.expect_err("it ran").to_string();
    assert!(error.contains(reason), "{error}");
}

const READS: &str = "declare const xs: storage<array<u32>>;
    export function main(i: u32): u32 { return xs[i]; }";

#[test]
fn a_forged_tag_removes_no_check() {
    let outcome = tampered(READS, |module| {
        each_function(module, |function| {
            let (id, index) = function
                .exprs
                .iter()
                .find(|(_, expr)| matches!(expr.kind, ExprKind::Local(_)))
                .unwrap();
            let operand = function.exprs.alloc(index.clone());
            let forged = Known { in_bounds: true, ..Known::default() };
            function[id].kind = ExprKind::Known(operand, forged.into());
        });
    });
    assert!(outcome.unwrap().trap.unwrap().message.contains("out of range for length 8"));
}

#[test]
fn a_callers_false_idea_of_its_callee_hides_no_write() {
    let source = "declare const xs: storage<array<u32>, \"read_write\">;
        function poke() { xs[0] = 1; }
        export function main(i: u32) { poke(); }";
    let outcome = tampered(source, |module| {
        let main = Arc::make_mut(&mut module.functions[1]);
        main.signature_mut().effects = Effects::default();
        for expr in main.exprs.values_mut() {
            if let ExprKind::Call(callee, _) = &mut expr.kind {
                Arc::make_mut(callee).effects = Effects::default();
            }
        }
    });
    is_refused(outcome, "must be lent mutably");
}

#[test]
fn a_reference_that_is_said_to_be_read_is_not_written() {
    let source = "declare const xs: storage<array<u32>, \"read_write\">;
        function poke(@inout x: u32) { x = 1; }
        export function main(i: u32) { poke(xs[0]); }";
    let outcome = tampered(source, |module| {
        each_function(module, |function| {
            let calls = function.exprs.values_mut().filter_map(|expr| match &mut expr.kind {
                ExprKind::Call(callee, _) => Some(callee),
                _ => None,
            });
            for signature in calls.chain([&mut function.signature]).filter(|it| it.name == "poke") {
                Arc::make_mut(signature).params[0].passing = Passing::Read;
            }
            function.refresh_effects();
        });
    });
    is_refused(outcome, "is only read");
}

#[test]
fn a_global_is_what_it_was_declared_as() {
    let source = "let xs: array<u32, 99999>;
        export function main(i: u32): u32 { return xs[i % 99999]; }";
    let outcome = tampered(source, |module| {
        let unbound = Global {
            kind: GlobalKind::Override(Literal::U32(0)),
            ..Global::clone(&module.globals[0].global)
        };
        module.globals[0].global = unbound.into();
    });
    is_refused(outcome, "`xs`");
    let outcome = tampered(READS, |module| {
        module.globals[0].global =
            Global { kind: GlobalKind::Private(None), ..Global::clone(&module.globals[0].global) }
                .into();
    });
    is_refused(outcome, "`xs`");
}

#[test]
fn a_type_has_the_size_that_its_parts_need() {
    let source = "declare const xs: storage<array<u32, 8>>;
        export function main(i: u32): u32 { return xs[i]; }";
    for length in [0, u32::MAX] {
        let ty = Type::array(Type::U32, Some(length));
        let outcome = tampered(source, |module| change_xs(module, true, |xs| xs.ty = ty.clone()));
        is_refused(outcome, "invalid IR");
    }

    let source = "interface Row { items: array<u32, 8> }
        declare const xs: storage<Row>;
        export function main(i: u32): u32 { return xs.items[i]; }";
    let outcome = tampered(source, |module| {
        let Type::Struct(row) = &module.globals[0].global.ty else { unreachable!() };
        let mut row =
            StructType::new(row.id, row.name.clone(), row.name.clone(), row.fields.clone());
        let longer = Type::array(Type::U32, Some(FAR + 1));
        Arc::get_mut(&mut row).unwrap().fields[0].ty = longer.clone();
        change_xs(module, true, |xs| xs.ty = Type::Struct(row.clone()));
        each_function(module, |function| {
            let fields =
                function.exprs.values_mut().filter(|it| matches!(it.kind, ExprKind::Field(..)));
            fields.for_each(|field| field.ty = longer.clone());
        });
    });
    is_refused(outcome, "invalid IR");
}

/// What inference knows of an entry's inputs holds only if a dispatch gives them.
#[test]
fn an_entry_is_neither_called_nor_iterated() {
    let case = Case::new(
        "@compute([8]) export function main(@builtin(\"local_invocation_index\") lane: u32) {
           let own: array<u32, 8> = [0, 0, 0, 0, 0, 0, 0, 0];
           own[lane] = 1;
           console.log(own[0]);
         }",
    );
    let (jit, entry) = (case.jit(true, None), case.function("main"));
    let jobs = [
        Job::Call { function: entry, args: &[Literal::U32(FAR).into()] },
        Job::Loop { iteration: entry, count: 1 << 24, reductions: &[] },
    ];
    for job in jobs {
        is_refused(jit.run(job, &mut Vec::new(), &RunOptions::default()), "`main` is");
    }
    assert!(jit.prepare(entry).is_err());
}

/// A large argument is read where it lies, so another thread can change it between two reads.
#[test]
#[cfg_attr(target_arch = "wasm32", ignore = "it needs threads")]
fn a_race_on_an_argument_gets_past_no_check() {
    let case = compute(
        &format!(
            "interface Wide {{ at: u32; rest: array<u32, 8> }}
             declare const shared: storage<Wide, \"read_write\">;
             declare const xs: storage<array<u32>, \"read_write\">;
             function pick(wide: Wide, trips: u32): u32 {{
               if (wide.at >= xs.length) return 0;
               let sum: u32 = 0;
               for (let k: u32 = 0; k < trips; k++) sum += xs[wide.at];
               return sum;
             }}
             const FAR: u32 = {FAR};"
        ),
        "[1]",
        "for (let k: u32 = 0; k < 50000; k++) {
           if (id.x % 2 == 0) shared.at = k % 2 * FAR;
           else xs[1] += pick(shared, id.x + 8);
         }",
    );
    let jit = case.jit(true, Some(Lanes::One));
    let job = || Job::Dispatch { entry: case.function("main"), workgroups: [64, 1, 1] };
    let (checks, _) = case.lend(|bindings| jit.compile(&job(), bindings).unwrap().checks);
    let threads = rayon::ThreadPoolBuilder::new().num_threads(4).build().unwrap();
    let run = |bindings: &mut Bindings<'_>| jit.run(job(), bindings, &RunOptions::default());
    let (outcome, _) = threads.install(|| case.lend(run));
    let trap = outcome.unwrap().trap;
    assert!(trap.is_none_or(|trap| trap.message.contains(&format!("index {FAR}"))));
    assert_eq!(checks, 2, "those of `xs[1]` and `xs[wide.at]`");
}

/// Damages one thing in a function, such as an operand, a type or an operator.
fn damage(function: &mut Function, rng: &mut fastrand::Rng) {
    let ids: Vec<_> = function.exprs.iter().map(|(id, _)| id).collect();
    let (Some(&id), Some(&other)) = (rng.choice(&ids), rng.choice(&ids)) else { return };
    let other_expr = function[other].clone();
    let locals: Vec<_> = function.locals.iter().map(|(id, _)| id).collect();
    let scalars = [Scalar::Bool, Scalar::I32, Scalar::U32, Scalar::F32, Scalar::F64];
    let scalar = scalars[rng.usize(..scalars.len())];
    let own_type = function[id].ty.clone();
    match (rng.u8(..8), &mut function[id].kind) {
        (0..4, ExprKind::Builtin(builtin, _)) => *builtin = *rng.choice(Builtin::ALL).unwrap(),
        (0..4, ExprKind::Literal(literal)) => {
            *literal =
                Literal::from_bits(literal.scalar(), [0, FAR, u32::MAX][rng.usize(..3)].into())
        }
        (0..4, ExprKind::Local(local)) => *local = rng.choice(locals).unwrap(),
        (0..4, ExprKind::Field(_, position)) => *position = rng.u32(..4),
        (0..4, ExprKind::Binary(op, ..)) => {
            use BinaryOp::*;
            *op = rng.choice([Add, Subtract, Multiply, Divide, Or, Less, Greater]).unwrap();
        }
        (4, kind) => *kind = other_expr.kind,
        (5, kind) => {
            kind.for_each_operand_mut(|operand| *operand = ExprId::from_raw(rng.u32(..99).into()))
        }
        (6, _) => {
            function[id] = Expr {
                kind: ExprKind::Construct(Args::new()),
                ty: own_type.with_scalar(scalar),
                ..other_expr
            }
        }
        _ => match rng.choice(locals) {
            Some(local) if rng.bool() => function[local].mutable ^= true,
            _ => function[id].ty = other_expr.ty,
        },
    }
}

/// Whatever is accepted must also mean what it means to the oracle, which has no `unsafe`.
#[test]
fn damaged_modules_are_refused_or_run_as_on_the_oracle() {
    let mut case = Case::new(
        "interface Row { at: u32; items: array<f32, 6>; turn: mat2 }
         declare const rows: storage<array<Row>>;
         declare const out: storage<array<vec3>, \"read_write\">;
         declare const count: storage<atomic<u32>, \"read_write\">;
         declare const photo: texture_2d<f32>;
         declare const soft: sampler;
         const TABLE: array<u32, 5> = [3, 1, 4, 1, 5];
         function pick(row: Row, i: u32): f32 { return i < 6 ? row.items[i] : determinant(row.turn); }
         function bump(@inout v: vec3, by: f64) { v[TABLE[1]] += f32(sqrt(abs(by))); }
         export function main(i: u32, j: i32): u32 {
           let v = cross(out[i % 9], normalize(out[min(i, 8)]));
           let own = rows[i & 7].items;
           own[clamp(j, 0, 5)] = textureLoad(photo, vec2i(j, 0), 0).x + textureSampleLevel(photo, soft, v.xy, 0.).y;
           if (i < rows.length) bump(v, f64(pick(rows[i], TABLE[i % 5])));
           out[i / 2 + 1] = refract(v, v, own[2]);
           console.log(own, rows[0]);
           return atomicAdd(count, bitcast<u32>(f32(j)) >> 28);
         }",
    )
    .with("photo", Input::Texture(Texture::new(TextureFormat::Rgba8Unorm, [1; 3], &[0u8; 4])))
    .with("soft", Input::Sampler(Sampler::default()));
    case.widths = vec![None];
    let whole = desugar(&case.module);
    let trials = count_from("TYPESHADE_MUTATIONS", 400);
    let mut accepted = 0;
    for seed in 0..trials {
        let mut rng = fastrand::Rng::with_seed(seed);
        case.module = whole.clone();
        let position = rng.usize(..whole.functions.len() + 3).min(whole.functions.len() - 1);
        damage(Arc::make_mut(&mut case.module.functions[position]), &mut rng);
        if Verified::new(case.module.clone(), Sugar::Removed).is_ok() {
            accepted += 1;
            if accepted <= trials / 20 {
                case.call("main", &[Literal::U32(7), Literal::I32(-3)]);
            }
        }
    }
    assert!((trials / 20..trials / 2).contains(&accepted), "{accepted} of {trials} were accepted");
}
