//! The rule-numbered passes and analyses over TypeShade IR.
