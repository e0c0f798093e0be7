//! Generated programs of any size, in several styles.

use std::fmt::Write;

use typeshade::{CompileError, Compiler, Options, Program};

pub const ROOT: &str = "part0.shade.ts";

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Style {
    /// Loops and branches over vectors.
    Arithmetic,
    /// Integer hashing, `switch`, structs and storage.
    Integers,
    /// Classes with constructors, accessors and mutating methods.
    Classes,
    /// Captures, callbacks and array methods.
    Closures,
    /// `Arithmetic`, spread over files of twenty functions.
    Imports,
}

/// The text of each file, the root first.
pub struct Sources(pub Vec<(String, String)>);

impl Style {
    /// How many functions of the output one unit makes.
    fn functions_per_unit(self) -> usize {
        match self {
            Style::Classes | Style::Closures => 5,
            _ => 1,
        }
    }

    /// The code of `unit{i}`, whose result adds `rest`.
    fn unit(self, i: usize, rest: &str) -> String {
        let trips = 3 + i % 5;
        let limit = 4 + i % 7;
        match self {
            Style::Arithmetic | Style::Imports => format!(
                "export function unit{i}(p: vec3, t: f32): f32 {{
  let s = t * {i}.5;
  let q = p;
  for (let k = 0; k < {trips}; k++) {{
    q = abs(q) * 1.25 - vec3(0.5, s, 0.25);
    if (dot(q, q) > {limit}.5) {{
      s = s * 0.5 + sin(q.x);
    }} else {{
      s = max(s, length(q) - 0.75);
    }}
  }}
  return clamp(s, 0.125, 8.5){rest};
}}
"
            ),
            Style::Integers => format!(
                "export function unit{i}(q: vec3, s: f32): f32 {{
  let cell: Cell = cells[u32(s) % cells.length];
  let word: u32 = cell.seed ^ {i};
  while (word > {limit}) {{
    word = (word >> {trips}) ^ (word & 0xff);
    switch (word & 3) {{
      case 0:
        cell.weight += f32(word);
        break;
      case 1:
      case 2:
        cell.seed = cell.seed * 747796405 + word;
        break;
      default:
        word -= 1;
    }}
  }}
  cells[word % cells.length] = cell;
  return (cell.seed > 9 ? cell.weight : q.y){rest};
}}
"
            ),
            Style::Classes => format!(
                "class Body{i} {{
  steps: u32 = 0;
  constructor(public at: vec3, public speed: vec3) {{}}
  get energy(): f32 {{
    return 0.5 * dot(this.speed, this.speed) + this.at.y * {limit}.5;
  }}
  push(force: vec3, dt: f32): void {{
    this.speed += force * dt;
  }}
  advance(dt: f32): void {{
    this.push(vec3(0., -{limit}.8, 0.), dt);
    this.at += this.speed * dt;
    this.steps++;
  }}
}}
export function unit{i}(q: vec3, s: f32): f32 {{
  const body = new Body{i}(q, vec3(s));
  for (let k = 0; k < {trips}; k++) {{
    body.advance(0.25);
  }}
  return body.energy{rest};
}}
"
            ),
            Style::Closures => format!(
                "export function unit{i}(q: vec3, s: f32): f32 {{
  let total = 0.;
  const weights: array<f32, 3> = [q.x, q.y * {limit}.5, q.z];
  const note = (value: f32): void => {{
    total += value * s + {i}.25;
  }};
  weights.forEach((weight) => note(weight * weight));
  repeat({trips}, note);
  return total{rest};
}}
"
            ),
        }
    }

    /// A program of about so many functions. Unit `i` calls units `2i + 1` and `2i + 2`.
    pub fn sources(self, functions: usize) -> Sources {
        let units = functions.div_ceil(self.functions_per_unit());
        let per_file = if self == Style::Imports { 20 } else { units };
        let mut files = Vec::new();
        for file in 0..units.div_ceil(per_file) {
            let mut head = String::from("\"use typeshade\";\n");
            let mut code = String::new();
            for i in (file * per_file..units.min((file + 1) * per_file)).rev() {
                let mut rest = String::new();
                for callee in [2 * i + 1, 2 * i + 2].into_iter().filter(|callee| *callee < units) {
                    _ = write!(rest, " + unit{callee}(q, s)");
                    if callee / per_file != file {
                        _ = writeln!(
                            head,
                            "import {{ unit{callee} }} from \"./part{}.shade\";",
                            callee / per_file
                        );
                    }
                }
                let unit = self.unit(i, &rest);
                code += &if self == Style::Imports {
                    unit
                } else {
                    unit.replace("export function", "function")
                };
            }
            files.push((format!("part{file}.shade.ts"), head + &code));
        }
        files[0].1 += match self {
            Style::Integers => {
                "interface Cell { seed: u32; weight: f32 }\ndeclare const cells: storage<array<Cell>, \"read_write\">;\n"
            }
            Style::Closures => {
                "function repeat(times: i32, action: (value: f32) => void): void {\n  for (let k = 0; k < times; k++) action(f32(k));\n}\n"
            }
            _ => "",
        };
        files[0].1 += "declare const out: storage<array<f32>, \"read_write\">;
@compute([64])
export function main(@builtin(\"global_invocation_id\") id: vec3u) {
  out[id.x] = unit0(vec3(f32(id.x)), 0.5);
}
";
        Sources(files)
    }
}

impl Sources {
    /// A fresh compiler that holds the files.
    pub fn compiler(&self) -> Compiler {
        let mut compiler = Compiler::new(Options::default());
        self.0.iter().for_each(|(path, text)| compiler.set_file(path, text.as_str()));
        compiler
    }

    pub fn compile(&self) -> Result<Program, CompileError> {
        self.compiler().compile(ROOT)
    }
}
