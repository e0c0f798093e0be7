//! Runs a program's functions, kernel functions and entries on any [`Tier`].
//!
//! ```
//! use typeshade::runtime::{Runtime, Tier};
//!
//! let source = r#""use typeshade";
//!     export function decay(v: array<f32>, k: f32): f32 {
//!       let energy = 0.;
//!       for (let i: u32 = 0; i < v.length; i++) {
//!         v[i] *= k;
//!         energy += v[i] * v[i];
//!       }
//!       return energy;
//!     }"#;
//! let program = typeshade::compile(source, &Default::default())?;
//! let runtime = Runtime::new(Tier::Auto);
//!
//! let mut v = [2.0f32, 4.0];
//! let output = runtime.call(&program, "decay").arg("v", &mut v[..]).arg("k", 0.5f32).run()?;
//! assert_eq!((v, output.result::<f32>()), ([1.0, 2.0], Some(5.0)));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod compare;
pub mod embed;
mod gradients;
pub mod plan;

pub use typeshade_call::*;

pub use self::compare::{Comparison, Difference};
pub use self::gradients::{GradientCheck, GradientVerdict, Mismatch};
