//! Where code runs.

/// Where code runs. Every tier gives the same results, events and traps, except as the determinism
/// report says (Rule 11.2).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Tier {
    /// The reference interpreter.
    Oracle,
    /// Generated machine code, on all cores. It needs the `jit` feature.
    Cpu,
    /// wgpu, on any adapter. It needs the `gpu` feature.
    Gpu,
    /// For each dispatch or kernel loop, whichever of the CPU and a hardware GPU is expected to be
    /// faster, given the work and where its arrays are.
    #[default]
    Auto,
}

impl Tier {
    /// Every tier.
    pub const ALL: [Tier; 4] = [Tier::Oracle, Tier::Cpu, Tier::Gpu, Tier::Auto];

    /// Its name on the command line and in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Tier::Oracle => "oracle",
            Tier::Cpu => "cpu",
            Tier::Gpu => "gpu",
            Tier::Auto => "auto",
        }
    }

    /// `GPU` or `CPU`, as the line of an event begins.
    pub fn processor(self) -> &'static str {
        if self == Tier::Gpu { "GPU" } else { "CPU" }
    }
}

impl std::fmt::Display for Tier {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name())
    }
}

impl std::str::FromStr for Tier {
    type Err = String;

    fn from_str(name: &str) -> Result<Tier, String> {
        let found = Tier::ALL.into_iter().find(|tier| tier.name() == name);
        found.ok_or_else(|| format!("`{name}` is not a tier; use oracle, cpu, gpu or auto"))
    }
}
