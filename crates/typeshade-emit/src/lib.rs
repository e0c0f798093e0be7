//! Naming and statement printing shared by the TypeShade text emitters.
